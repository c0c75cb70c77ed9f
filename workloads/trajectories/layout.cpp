#include "workloads/trajectories/layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/trajectories/frame_range.hpp"
#include "workloads/trajectories/keys.hpp"

namespace rlbench::trajectories {
namespace {

constexpr const char* done_key = "next.done";

void require_cat(const Record& record) {
  if (record.shape().size() != 1 || record.contains(mask_key)) {
    throw Error(fmt::format("a record of shape {}{} is not in the cat format", record.shape(),
                            record.contains(mask_key) ? " with a mask" : ""),
                "give one dimension of frames and no mask, as unpad does");
  }
}

template <typename Value>
std::span<const Value> one_per_frame(const Record& record, const char* key) {
  const auto values = record.values<Value>(key);
  if (std::ssize(values) != record.frames()) {
    throw Error(
        fmt::format("'{}' has {} values for {} frames", key, values.size(), record.frames()),
        "give it one for each frame");
  }
  return values;
}

/// The first index from `start` on that holds `wanted`, or the size.
std::size_t find(std::span<const bool> flags, std::size_t start, bool wanted) {
  const void* found = std::memchr(flags.data() + start, wanted ? 1 : 0, flags.size() - start);
  return found == nullptr
             ? flags.size()
             : static_cast<std::size_t>(static_cast<const bool*>(found) - flags.data());
}

}  // namespace

Format parse_format(std::string_view name) {
  if (name != "cat" && name != "padded") {
    throw Error(fmt::format("there is no trajectory format '{}'", name), "choose cat or padded");
  }
  return name == "cat" ? Format::cat : Format::padded;
}

std::vector<std::int64_t> episode_offsets(const Record& cat) {
  require_cat(cat);
  if (!cat.contains(done_key) && !cat.contains(ids_key)) {
    throw Error("nothing in the record says where its episodes end",
                fmt::format("give it '{}' or '{}'", done_key, ids_key));
  }
  const auto done =
      cat.contains(done_key) ? one_per_frame<bool>(cat, done_key) : std::span<const bool>();
  const auto ids = cat.contains(ids_key) ? one_per_frame<std::int64_t>(cat, ids_key)
                                         : std::span<const std::int64_t>();
  const auto frames = static_cast<std::size_t>(cat.frames());
  std::vector<std::int64_t> offsets{0};
  for (std::size_t start = 0; start < frames;) {
    const std::size_t end = done.empty() ? frames : std::min(frames, find(done, start, true) + 1);
    for (std::size_t frame = start + 1; !ids.empty() && frame < end; ++frame) {
      if (ids[frame] != ids[frame - 1]) {
        offsets.push_back(static_cast<std::int64_t>(frame));
      }
    }
    offsets.push_back(static_cast<std::int64_t>(end));
    start = end;
  }
  return offsets;
}

Record pad(const Record& cat) { return pad(cat, episode_offsets(cat)); }

Record pad(const Record& cat, std::span<const std::int64_t> offsets) {
  require_cat(cat);
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != cat.frames() ||
      !std::ranges::is_sorted(offsets)) {
    throw Error("the offsets do not divide the record into episodes",
                fmt::format("let them rise from 0 to {}", cat.frames()));
  }
  const std::size_t episodes = offsets.size() - 1;
  const auto length = [&](std::size_t episode) {
    return static_cast<std::size_t>(offsets[episode + 1] - offsets[episode]);
  };
  std::size_t longest = 0;
  for (std::size_t episode = 0; episode < episodes; ++episode) {
    longest = std::max(longest, length(episode));
  }
  std::vector<Field> fields = data_fields(cat);
  fields.push_back({.key = mask_key, .dtype = Dtype::boolean});
  Record padded({static_cast<std::int64_t>(episodes), static_cast<std::int64_t>(longest)},
                std::move(fields));
  if (longest == 0) {
    return padded;
  }

  for (const Field& field : cat.fields()) {
    auto from = cat.bytes(field.key);
    const auto to = padded.bytes(field.key);
    const std::size_t frame_bytes = to.size() / (episodes * longest);
    for (std::size_t episode = 0; episode < episodes; ++episode) {
      const auto row = to.subspan(episode * longest * frame_bytes, longest * frame_bytes);
      const std::size_t used = length(episode) * frame_bytes;
      std::ranges::copy(from.first(used), row.begin());
      std::ranges::fill(row.subspan(used), std::byte{0});
      from = from.subspan(used);
    }
  }
  const auto mask = padded.values<bool>(mask_key);
  for (std::size_t episode = 0; episode < episodes; ++episode) {
    bool* row = mask.data() + (episode * longest);
    std::memset(row, 1, length(episode));
    std::memset(row + length(episode), 0, longest - length(episode));
  }
  return padded;
}

Record unpad(const Record& masked) {
  const auto mask = one_per_frame<bool>(masked, mask_key);
  std::vector<FrameRange> ranges;
  for (std::size_t end = 0; end < mask.size();) {
    const std::size_t first = find(mask, end, true);
    end = find(mask, first, false);
    ranges.push_back({.source = &masked, .first = first, .count = end - first});
  }
  return join(ranges, data_fields(masked));
}

}  // namespace rlbench::trajectories
