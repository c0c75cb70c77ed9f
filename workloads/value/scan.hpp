#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace rlbench::value {

template <typename Value>
using BitsOf = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;

/// Returns 0 if `flag` is 1, and `value` if it is 0. A branch would be mispredicted, and a product
/// would let a NaN through.
template <typename Value>
[[nodiscard]] Value zero_if(std::uint8_t flag, Value value) {
  using Bits = BitsOf<Value>;
  return std::bit_cast<Value>(std::bit_cast<Bits>(value) & (Bits{flag} - 1));
}

/// From the last term to the first, adds `factor` times the term `stride` places later, except
/// where `ends` is 1 rather than 0. `ends` must be 1 for the last `stride` terms. Rounds as that
/// plain loop would.
template <typename Value>
void scan_backwards(std::span<Value> terms, std::span<const std::uint8_t> ends, Value factor,
                    std::size_t stride);

}  // namespace rlbench::value
