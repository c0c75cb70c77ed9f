#pragma once

// The plain data that passes between the stages. A suite lists `Benchmark`s, measuring turns each
// into `BenchmarkSamples`, judging turns those into the `Row`s of a `Comparison`, and reports are
// made from that. Nothing in this folder starts a process or reads a file.

#include <array>
#include <cstdint>
#include <string_view>

namespace rlbench::model {

enum class Side : std::uint8_t { base, head };

inline constexpr std::array both_sides{Side::base, Side::head};

[[nodiscard]] constexpr std::string_view name_of(Side side) {
  return side == Side::base ? "base" : "head";
}

[[nodiscard]] constexpr Side other(Side side) {
  return side == Side::base ? Side::head : Side::base;
}

/// Something that each side has one of.
template <typename Value>
struct Sides {
  Value base{};
  Value head{};

  Value& operator[](Side side) { return side == Side::base ? base : head; }
  const Value& operator[](Side side) const { return side == Side::base ? base : head; }
  bool operator==(const Sides&) const = default;
};

}  // namespace rlbench::model

namespace rlbench {

// Nearly every file speaks of the two sides.
using model::both_sides;
using model::Side;
using model::Sides;

}  // namespace rlbench
