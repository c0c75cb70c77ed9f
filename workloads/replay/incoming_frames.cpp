#include "workloads/replay/incoming_frames.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/error/error.hpp"

namespace rlbench::replay {
namespace {

constexpr std::string_view mask_key = "collector.mask";

}  // namespace

template <typename Value>
std::span<const Value> one_per_frame(const Record& record, std::string_view key) {
  const auto values = record.values<Value>(key);
  if (std::ssize(values) != record.frames()) {
    throw Error(
        fmt::format("'{}' has {} values for {} frames", key, values.size(), record.frames()),
        "give it one value for each frame");
  }
  return values;
}

template std::span<const bool> one_per_frame(const Record&, std::string_view);
template std::span<const std::int64_t> one_per_frame(const Record&, std::string_view);

IncomingFrames::IncomingFrames(const Record& record) : record_(record.without(mask_key)) {
  const auto all = static_cast<std::size_t>(record.frames());
  const auto steps = record.shape().empty() ? 1 : static_cast<std::size_t>(record.shape().back());
  const auto mask =
      record.contains(mask_key) ? one_per_frame<bool>(record, mask_key) : std::span<const bool>();
  const auto add = [this](std::size_t first, std::size_t count) {
    runs_.push_back({.first = first, .count = count});
    frames_ += static_cast<std::int64_t>(count);
  };
  for (std::size_t row = 0; row < all; row += steps) {
    if (mask.empty()) {
      add(row, steps);
      continue;
    }
    const auto real = mask.subspan(row, steps);
    for (auto begin = std::ranges::find(real, true); begin != real.end();) {
      const auto end = std::find(begin, real.end(), false);
      add(row + static_cast<std::size_t>(begin - real.begin()),
          static_cast<std::size_t>(end - begin));
      begin = std::find(end, real.end(), true);
    }
  }
}

}  // namespace rlbench::replay
