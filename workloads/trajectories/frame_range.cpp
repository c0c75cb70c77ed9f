#include "workloads/trajectories/frame_range.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "workloads/trajectories/keys.hpp"

namespace rlbench::trajectories {

std::vector<Field> data_fields(const Record& record) {
  std::vector<Field> fields(std::from_range, record.fields());
  std::erase_if(fields, [](const Field& field) { return field.key == mask_key; });
  return fields;
}

Record join(std::span<const FrameRange> ranges, std::vector<Field> fields) {
  std::size_t frames = 0;
  for (const FrameRange& range : ranges) {
    frames += range.count;
  }
  Record joined({static_cast<std::int64_t>(frames)}, std::move(fields));
  if (frames == 0) {
    return joined;
  }
  for (const Field& field : joined.fields()) {
    const auto to = joined.bytes(field.key);
    const std::size_t frame_bytes = to.size() / frames;
    auto out = to.begin();
    const Record* source = nullptr;
    std::span<const std::byte> from;
    for (const FrameRange& range : ranges) {
      if (range.source != source) {
        source = range.source;
        from = source->bytes(field.key);
      }
      out =
          std::ranges::copy(from.subspan(range.first * frame_bytes, range.count * frame_bytes), out)
              .out;
    }
  }
  return joined;
}

}  // namespace rlbench::trajectories
