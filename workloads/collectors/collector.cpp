#include "workloads/collectors/collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/replay/buffer.hpp"
#include "workloads/trajectories/keys.hpp"
#include "workloads/trajectories/record_builder.hpp"

namespace rlbench::collectors {

Collector::Collector(std::vector<Worker> workers, const Settings& settings)
    : workers_(std::move(workers)), settings_(settings) {
  if (workers_.empty()) {
    throw Error("the collector has no workers", "give it at least 1");
  }
  check(settings);
  for (Worker& worker : workers_) {
    worker.set_next_observations(settings.compact_obs ? envs::NextObservations::omitted
                                                      : envs::NextObservations::kept);
  }
  restart_workers(settings.seed);
}

std::optional<Record> Collector::next() {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  try {
    if (settings_.replay_buffer) {
      return next_transitions().transform([this](const Record& batch) {
        store(batch);
        return Record();
      });
    }
    if (const auto count = settings_.trajs_per_batch) {
      return next_episodes(static_cast<std::size_t>(*count));
    }
    return next_transitions();
  } catch (...) {
    // Frames were lost, so later batches would not continue the episodes of earlier ones.
    failure_ = std::current_exception();
    throw;
  }
}

std::optional<Record> Collector::next_transitions() {
  if (!continues_after(0)) {
    return std::nullopt;
  }
  if (settings_.update_at_each_batch && !runs_ahead()) {
    update_weights();
  }
  Record batch = collect();
  frames_delivered_ += batch.contains(trajectories::mask_key)
                           ? std::ranges::count(batch.values<bool>(trajectories::mask_key), true)
                           : batch.frames();
  return batch;
}

std::optional<Record> Collector::next_episodes(std::size_t count) {
  trajectories::RecordBuilder builder;
  std::size_t taken = 0;
  while (taken < count) {
    if (const std::size_t more = std::min(episodes_.ready(), count - taken); more > 0) {
      taken += more;
      builder.append(episodes_.take(more), static_cast<double>(taken) / static_cast<double>(count));
    } else if (const auto batch = next_transitions()) {
      episodes_.add(*batch);
    } else {
      break;
    }
  }
  if (taken == 0) {
    return std::nullopt;
  }
  const Record cat = builder.contents();
  return settings_.traj_format == trajectories::Format::padded ? trajectories::pad(cat) : cat;
}

void Collector::store(const Record& batch) {
  replay::Buffer& buffer = *settings_.replay_buffer;
  if (!settings_.trajs_per_batch) {
    buffer.extend(batch);
    return;
  }
  episodes_.add(batch);
  const auto most = settings_.trajs_per_write.value_or(std::numeric_limits<std::int64_t>::max());
  while (episodes_.ready() > 0) {
    buffer.extend(episodes_.take(static_cast<std::size_t>(most)));
  }
}

void Collector::restart(std::uint64_t seed) {
  wait_until_idle();
  if (settings_.trajs_per_batch) {
    // Delivered later, they would bring the ends of episodes whose beginnings are dropped here.
    for (const Record& batch : take_finished_batches()) {
      if (settings_.replay_buffer && continues_after(0)) {
        frames_delivered_ += batch.frames();
        store(batch);
      }
    }
    episodes_.clear();
  }
  restart_workers(seed);
}

void Collector::update_weights() {
  for (Worker& worker : workers_) {
    worker.update_weights();
  }
}

void Collector::restart_workers(std::uint64_t seed) {
  for (Worker& worker : workers_) {
    seed = worker.restart(seed, ids_);
  }
}

bool Collector::continues_after(std::int64_t frames) const {
  return settings_.total_frames < 0 || frames_delivered_ + frames < settings_.total_frames;
}

void Collector::warn_if_uneven(std::int64_t frames) {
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
