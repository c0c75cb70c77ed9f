#include "workloads/value/scan.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace rlbench::value {
namespace {

// Each step of a scan waits for the one before. So the terms are split, between traces, into
// stretches that are scanned side by side, one in each lane of a few vector registers.
constexpr std::size_t stretches = 8;

static_assert(std::endian::native == std::endian::little);

// Every 64-bit processor has vectors of 16 bytes.
template <typename Value>
struct Vectors;

template <>
struct Vectors<float> {
  using Values = float __attribute__((vector_size(16)));
  using Bits = std::uint32_t __attribute__((vector_size(16)));
  using Flags = std::uint32_t;  ///< A byte for each lane.
  using Square = std::array<Values, 4>;

  static Square transpose(const Square& rows) {
    const Values a = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    const Values b = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    const Values c = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    const Values d = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    return {__builtin_shufflevector(a, b, 0, 1, 4, 5), __builtin_shufflevector(a, b, 2, 3, 6, 7),
            __builtin_shufflevector(c, d, 0, 1, 4, 5), __builtin_shufflevector(c, d, 2, 3, 6, 7)};
  }
};

template <>
struct Vectors<double> {
  using Values = double __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));
  using Flags = std::uint16_t;
  using Square = std::array<Values, 2>;

  static Square transpose(const Square& rows) {
    return {__builtin_shufflevector(rows[0], rows[1], 0, 2),
            __builtin_shufflevector(rows[0], rows[1], 1, 3)};
  }
};

template <typename Value>
constexpr std::size_t lanes = 16 / sizeof(Value);

/// Scans `lanes` terms, from `back` before each of as many `limits`. Takes and returns the results
/// that are carried from one call to the next.
template <typename Value, typename Values = Vectors<Value>::Values>
Values scan_square(Value* terms, const std::uint8_t* ends, const std::size_t* limits,
                   std::size_t back, Value factor, Values carried) {
  using Bits = Vectors<Value>::Bits;
  typename Vectors<Value>::Square square{};
  Bits flags{};
  for (std::size_t lane = 0; lane < lanes<Value>; ++lane) {
    std::memcpy(&square[lane], terms + limits[lane] - back, sizeof(Values));
    typename Vectors<Value>::Flags bytes = 0;
    std::memcpy(&bytes, ends + limits[lane] - back, sizeof(bytes));
    flags[lane] = bytes;
  }
  square = Vectors<Value>::transpose(square);
  for (std::size_t step = lanes<Value>; step-- > 0;) {
    const Bits kept = ((flags >> static_cast<unsigned>(8 * step)) & 1) - 1;
    carried = square[step] + std::bit_cast<Values>(std::bit_cast<Bits>(factor * carried) & kept);
    square[step] = carried;
  }
  square = Vectors<Value>::transpose(square);
  for (std::size_t lane = 0; lane < lanes<Value>; ++lane) {
    std::memcpy(terms + limits[lane] - back, &square[lane], sizeof(Values));
  }
  return carried;
}

/// Where each stretch begins, and then where the last one ends.
std::array<std::size_t, stretches + 1> split(std::span<const std::uint8_t> ends) {
  std::array<std::size_t, stretches + 1> bounds{};
  for (std::size_t i = 1; i <= stretches; ++i) {
    const std::size_t even = std::max({ends.size() * i / stretches, bounds[i - 1], std::size_t{1}});
    const auto rest = ends.subspan(even - 1);
    bounds[i] = even + static_cast<std::size_t>(std::ranges::find(rest, 1) - rest.begin());
  }
  return bounds;
}

template <typename Value>
void scan_adjacent(std::span<Value> terms, std::span<const std::uint8_t> ends, Value factor) {
  const auto bounds = split(ends);
  std::size_t shared = terms.size();
  for (std::size_t i = 0; i < stretches; ++i) {
    shared = std::min(shared, bounds[i + 1] - bounds[i]);
  }
  shared -= shared % lanes<Value>;

  std::array<typename Vectors<Value>::Values, stretches / lanes<Value>> carried{};
  for (std::size_t back = lanes<Value>; back <= shared; back += lanes<Value>) {
    for (std::size_t group = 0; group < carried.size(); ++group) {
      carried[group] = scan_square(terms.data(), ends.data(), &bounds[(group * lanes<Value>)+1],
                                   back, factor, carried[group]);
    }
  }

  for (std::size_t i = 0; i < stretches; ++i) {
    const std::size_t reached = bounds[i + 1] - shared;
    Value later = shared > 0 ? terms[reached] : Value{0};
    for (std::size_t term = reached; term-- > bounds[i];) {
      later = terms[term] + zero_if(ends[term], factor * later);
      terms[term] = later;
    }
  }
}

/// The terms of one frame are independent, and so fill the lanes themselves.
template <typename Value>
void scan_strided(std::span<Value> terms, std::span<const std::uint8_t> ends, Value factor,
                  std::size_t stride) {
  for (Value& last : terms.last(stride)) {
    last += 0;  // As at every other end, a negative zero becomes positive.
  }
  for (std::size_t later = terms.size() - stride; later > 0; later -= stride) {
    for (std::size_t term = later - stride; term < later; ++term) {
      terms[term] += zero_if(ends[term], factor * terms[term + stride]);
    }
  }
}

}  // namespace

template <typename Value>
void scan_backwards(std::span<Value> terms, std::span<const std::uint8_t> ends, Value factor,
                    std::size_t stride) {
  if (terms.empty()) {
    return;
  }
  if (stride == 1) {
    scan_adjacent(terms, ends, factor);
  } else {
    scan_strided(terms, ends, factor, stride);
  }
}

template void scan_backwards(std::span<float>, std::span<const std::uint8_t>, float, std::size_t);
template void scan_backwards(std::span<double>, std::span<const std::uint8_t>, double, std::size_t);

}  // namespace rlbench::value
