#include "workloads/trajectories/piece.hpp"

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

Record join(std::span<const Piece> pieces, std::vector<Field> fields) {
  std::size_t frames = 0;
  for (const Piece& piece : pieces) {
    frames += piece.count;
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
    for (const Piece& piece : pieces) {
      if (piece.source != source) {
        source = piece.source;
        from = source->bytes(field.key);
      }
      out =
          std::ranges::copy(from.subspan(piece.first * frame_bytes, piece.count * frame_bytes), out)
              .out;
    }
  }
  return joined;
}

}  // namespace rlbench::trajectories
