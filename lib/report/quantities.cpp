#include "lib/report/quantities.hpp"

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>
#include <string_view>

namespace rlbench::report {
namespace {

/// Four digits, in the first unit that needs no more. Each unit is `step` times the one before.
std::string scaled(double value, double step, std::initializer_list<std::string_view> units) {
  if (!std::isfinite(value)) {
    return "-";
  }
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.95 && unit + 1 != units.end(); ++unit) {
    value /= step;
  }
  return std::abs(value) < 1 ? fmt::format("{:#.3g}{}", value, *unit)
                             : fmt::format("{:#.4g}{}", value, *unit);
}

std::string signed_text(double percent) {
  if (std::abs(percent) >= 1e6) {
    return fmt::format("{:+.1e}", percent);
  }
  return fmt::format("{:+.{}f}", percent, std::abs(percent) < 999.95 ? 1 : 0);
}

}  // namespace

std::string rate_text(double per_second) {
  return scaled(per_second, 1000, {"/s", "k/s", "M/s", "G/s", "T/s"});
}

std::string throughput_text(double per_second, const std::optional<std::string>& unit) {
  auto text = rate_text(per_second);
  return text.ends_with("/s") ? text.insert(text.size() - 2, ' ' + unit.value_or("items")) : text;
}

std::string time_text(double seconds) {
  return seconds >= 999.95 && std::isfinite(seconds)
             ? fmt::format("{:.0f} s", seconds)
             : scaled(seconds * 1e9, 1000, {" ns", " us", " ms", " s"});
}

std::string bytes_text(std::int64_t bytes) {
  return bytes > -1000 && bytes < 1000
             ? fmt::format("{} B", bytes)
             : scaled(static_cast<double>(bytes) / 1024, 1024, {" KiB", " MiB", " GiB", " TiB"});
}

std::string change_text(double percent) {
  return std::isfinite(percent) ? signed_text(percent) + '%' : "-";
}

std::string interval_text(const std::array<double, 2>& percent) {
  const auto [low, high] = percent;
  return std::isfinite(low) && std::isfinite(high)
             ? fmt::format("[{}, {}]", signed_text(low), signed_text(high))
             : "-";
}

}  // namespace rlbench::report
