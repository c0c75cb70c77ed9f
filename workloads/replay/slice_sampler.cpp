#include "workloads/replay/slice_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <span>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::replay {
namespace {

constexpr const char* done_key = "next.done";
constexpr const char* terminated_key = "next.terminated";
constexpr const char* truncated_key = "next.truncated";
constexpr std::array flag_keys{done_key, terminated_key, truncated_key};

template <typename Value>
std::span<const Value> if_present(const Record& record, std::string_view key) {
  return record.contains(key) ? one_per_frame<Value>(record, key) : std::span<const Value>();
}

Record read_windows(const Storage& storage, std::span<const std::int64_t> indices,
                    std::size_t length) {
  std::vector<Field> missing;
  for (const char* key : flag_keys) {
    if (!std::ranges::contains(storage.fields(), key, &Field::key)) {
      missing.push_back({.key = key, .dtype = Dtype::boolean, .shape = {1}});
    }
  }
  Record result = storage.read(indices, missing);
  for (const Field& field : missing) {
    std::ranges::fill(result.values<bool>(field.key), false);
  }
  const auto done = result.values<bool>(done_key);
  const auto truncated = result.values<bool>(truncated_key);
  if (std::ranges::contains(missing, terminated_key, &Field::key)) {
    // The marks below must not read as terminal states.
    std::ranges::transform(done, truncated, result.values<bool>(terminated_key).begin(),
                           [](bool ended, bool cut) { return ended && !cut; });
  }
  for (std::size_t last = length - 1; last < indices.size(); last += length) {
    done[last] = true;
    truncated[last] = true;
  }
  return result;
}

}  // namespace

SliceSampler::SliceSampler(std::int64_t slices, std::string id_key)
    : slices_(slices), id_key_(std::move(id_key)) {
  if (slices < 1) {
    throw Error(fmt::format("a sample cannot have {} slices", slices), "ask for at least one");
  }
}

void SliceSampler::before_write(const Storage& storage, const IncomingFrames& incoming) {
  const Record& record = incoming.record();
  const auto ids = if_present<std::int64_t>(record, id_key_);
  std::array<std::span<const bool>, flag_keys.size()> flags;
  std::ranges::transform(flag_keys, flags.begin(),
                         [&](const char* key) { return if_present<bool>(record, key); });
  const auto done = flags.front();
  if (ids.empty() && done.empty()) {
    throw Error(fmt::format("the frames have neither '{}' nor '{}'", id_key_, done_key),
                "add one of them, so that slices stay within an episode");
  }
  const bool separate_runs = ids.empty() && incoming.runs().size() > 1;
  if (separate_runs) {
    open_id_.reset();
  }
  std::int64_t position = storage.written();
  for (const Run& run : incoming.runs()) {
    for (std::size_t frame = run.first; frame < run.first + run.count; ++frame) {
      const std::int64_t id = ids.empty() ? 0 : ids[frame];
      if (open_id_ != id) {
        trajectories_.push_back({.begin = position});
      }
      trajectories_.back().end = ++position;
      open_id_ = !done.empty() && done[frame] ? std::nullopt : std::optional(id);
    }
    if (separate_runs) {
      open_id_.reset();
    }
  }
  forget_before(position - storage.capacity());
  candidates_length_ = 0;
}

void SliceSampler::forget_before(std::int64_t oldest) {
  while (trajectories_.front().end <= oldest) {
    trajectories_.pop_front();
  }
  trajectories_.front().begin = std::max(trajectories_.front().begin, oldest);
}

void SliceSampler::find_candidates(std::int64_t length) {
  if (candidates_length_ != length) {
    candidates_.clear();
    std::ranges::copy_if(trajectories_, std::back_inserter(candidates_),
                         [&](const Trajectory& one) { return one.end - one.begin >= length; });
    candidates_length_ = length;
  }
  if (candidates_.empty()) {
    throw Error(fmt::format("no trajectory in the buffer has {} consecutive frames", length),
                "ask for more slices or fewer frames, or store longer stretches of each episode");
  }
}

Record SliceSampler::sample(const Storage& storage, std::int64_t count, envs::Random& random) {
  if (count % slices_ != 0) {
    throw Error(fmt::format("{} frames do not divide into {} slices", count, slices_),
                "ask for a multiple of the number of slices");
  }
  const std::int64_t length = count / slices_;
  find_candidates(length);
  std::vector<std::int64_t> indices;
  indices.reserve(static_cast<std::size_t>(count));
  for (std::int64_t slice = 0; slice < slices_; ++slice) {
    const auto [begin, end] =
        candidates_[static_cast<std::size_t>(draw_below(random, std::ssize(candidates_)))];
    const std::int64_t first = begin + draw_below(random, end - begin - length + 1);
    for (std::int64_t position = first; position < first + length; ++position) {
      indices.push_back(position % storage.capacity());
    }
  }
  return read_windows(storage, indices, static_cast<std::size_t>(length));
}

void SliceSampler::clear() {
  trajectories_.clear();
  open_id_.reset();
  candidates_length_ = 0;
}

}  // namespace rlbench::replay
