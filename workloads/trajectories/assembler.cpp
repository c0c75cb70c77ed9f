#include "workloads/trajectories/assembler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/trajectories/frame_range.hpp"
#include "workloads/trajectories/keys.hpp"

namespace rlbench::trajectories {
namespace {

struct Run {
  std::int64_t id = 0;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Stretches of one id, by id and then in the batch's order.
std::vector<Run> runs_of(std::span<const std::int64_t> ids) {
  std::vector<Run> runs;
  for (std::size_t first = 0, end = 0; first < ids.size(); first = end) {
    while (end < ids.size() && ids[end] == ids[first]) {
      ++end;
    }
    if (ids[first] >= 0) {
      runs.push_back({.id = ids[first], .first = first, .count = end - first});
    }
  }
  std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.id, run.first); });
  return runs;
}

std::vector<std::span<const bool>> end_flags(const Record& batch) {
  std::vector<std::span<const bool>> flags;
  for (const char* key : {"next.done", "next.terminated", "next.truncated"}) {
    if (batch.contains(key)) {
      flags.emplace_back(batch.values<bool>(key));
    }
  }
  if (flags.empty() || std::ranges::any_of(flags, [&](std::span<const bool> flag) {
        return std::ssize(flag) != batch.frames();
      })) {
    throw Error("the batch does not say where episodes end",
                "give it 'next.done', with one value for each frame");
  }
  return flags;
}

}  // namespace

void Assembler::add(const Record& batch) {
  if (!batch.contains(ids_key) ||
      std::ssize(batch.values<std::int64_t>(ids_key)) != batch.frames()) {
    throw Error("the batch does not say which episode each frame belongs to",
                fmt::format("give it '{}', with one value for each frame", ids_key));
  }
  const auto flags = end_flags(batch);
  if (auto fields = data_fields(batch); fields_.empty()) {
    fields_ = std::move(fields);
  } else if (fields != fields_) {
    throw Error("the batch has other fields than the earlier ones, so episodes cannot be joined",
                "give all workers the same observations and actions");
  }

  const auto kept = std::make_shared<const Record>(batch);
  const auto runs = runs_of(batch.values<std::int64_t>(ids_key));
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index];
    Episode& episode = partial_[run.id];
    episode.push_back({.batch = kept, .first = run.first, .count = run.count});
    const bool last_of_id = index + 1 == runs.size() || runs[index + 1].id != run.id;
    const auto ends = [&](std::span<const bool> flag) { return flag[run.first + run.count - 1]; };
    if (last_of_id && std::ranges::any_of(flags, ends)) {
      complete_.push_back(std::move(episode));
      partial_.erase(run.id);
    }
  }
}

Record Assembler::take(std::size_t most) {
  const auto end = complete_.begin() + static_cast<std::ptrdiff_t>(std::min(most, ready()));
  std::vector<FrameRange> ranges;
  for (const Episode& episode : std::ranges::subrange(complete_.begin(), end)) {
    for (const Part& part : episode) {
      ranges.push_back({.source = part.batch.get(), .first = part.first, .count = part.count});
    }
  }
  Record cat = join(ranges, fields_);
  complete_.erase(complete_.begin(), end);
  return cat;
}

void Assembler::clear() {
  partial_.clear();
  complete_.clear();
}

}  // namespace rlbench::trajectories
