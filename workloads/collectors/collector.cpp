#include "workloads/collectors/collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::collectors {

Collector::Collector(std::vector<Worker> workers, const Settings& settings)
    : workers_(std::move(workers)), settings_(settings) {
  if (workers_.empty()) {
    throw Error("the collector has no workers", "give it at least 1");
  }
  if (settings.frames_per_batch < 1) {
    throw Error(fmt::format("frames_per_batch is {}", settings.frames_per_batch),
                "ask for at least 1");
  }
  restart_workers(settings.seed);
}

std::optional<Record> Collector::next() {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  if (!continues_after(0)) {
    return std::nullopt;
  }
  try {
    Record batch = collect();
    frames_delivered_ += batch.frames();
    return batch;
  } catch (...) {
    // Frames were lost, so later batches would not continue the episodes of earlier ones.
    failure_ = std::current_exception();
    throw;
  }
}

void Collector::restart(std::uint64_t seed) {
  wait_until_idle();
  restart_workers(seed);
}

void Collector::restart_workers(std::uint64_t seed) {
  for (Worker& worker : workers_) {
    seed = worker.restart(seed, ids_);
  }
}

bool Collector::continues_after(std::int64_t frames) const {
  return settings_.total_frames < 0 || frames_delivered_ + frames < settings_.total_frames;
}

void Collector::expect_batches_of(std::int64_t frames) {
  if (frames != settings_.frames_per_batch) {
    warn(
        fmt::format("frames_per_batch ({}) does not divide among the environments: batches have {}",
                    settings_.frames_per_batch, frames));
  }
  if (settings_.total_frames > 0 && settings_.total_frames % frames != 0) {
    warn(fmt::format("total_frames ({}) is no multiple of a batch ({}): the last one passes it",
                     settings_.total_frames, frames));
  }
}

void Collector::warn(std::string warning) {
  if (!std::ranges::contains(warnings_, warning)) {
    warnings_.push_back(std::move(warning));
  }
}

}  // namespace rlbench::collectors
