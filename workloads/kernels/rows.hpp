#pragma once

// Moves frames of any type and shape within a device's memory. Functions queue their work and
// return.

#include <cstddef>
#include <cstdint>
#include <span>

#include "workloads/kernels/memory.hpp"

namespace rlbench::kernels {

/// Where the episodes of a batch lie: end to end when unpadded, and each at the start of a row as
/// long as the longest when padded.
class Episodes {
 public:
  /// In `offsets`, episode i is the frames [offsets[i], offsets[i + 1]). The first offset is 0.
  explicit Episodes(std::span<const std::int64_t> offsets);

  [[nodiscard]] std::int64_t count() const { return offsets_.size() - 1; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }
  [[nodiscard]] std::int64_t longest() const { return longest_; }

  /// Copies each episode to its row, and fills the rest with zeros.
  void pad(Span<const std::byte> unpadded, Span<std::byte> padded) const;
  void unpad(Span<const std::byte> padded, Span<std::byte> unpadded) const;

  /// Sets `real` to true on the padded form's real frames, and to false on its padding.
  void mask(Span<bool> real) const;

 private:
  template <bool Pads>
  void move(Span<const std::byte> from, Span<std::byte> to) const;

  std::int64_t longest_;
  std::int64_t frames_;
  Buffer<std::int64_t> offsets_;
};

/// Copies the row of `rows` that each index names. An index that names no row gives zeros.
void gather(Span<const std::byte> rows, Span<const std::int64_t> indices, Span<std::byte> chosen);

}  // namespace rlbench::kernels
