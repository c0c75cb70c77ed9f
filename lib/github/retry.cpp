#include "lib/github/retry.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "lib/text/text.hpp"

namespace rlbench::github {
namespace {

constexpr double first_error_delay = 0.5;
// What GitHub asks for when it names no time.
constexpr double first_limit_delay = 60;

std::optional<double> seconds_in(std::string_view text) {
  const auto seconds = text::to_number<double>(text);
  return seconds >= 0 ? seconds : std::nullopt;
}

}  // namespace

std::optional<double> retry_delay(const Response& response, int earlier_failures, double now) {
  const bool broken = response.status == 0 || response.status >= 500;
  if (!broken && response.status != 403 && response.status != 429) {
    return std::nullopt;
  }
  if (const auto asked = seconds_in(response.header("retry-after"))) {
    return asked;
  }
  if (broken) {
    return std::ldexp(first_error_delay, earlier_failures);
  }
  const bool spent = response.header("x-ratelimit-remaining") == "0";
  if (const auto reset = seconds_in(response.header("x-ratelimit-reset")); reset && spent) {
    // The second is for a clock that runs ahead of GitHub's.
    return std::max(*reset - now, 0.0) + 1;
  }
  const bool limited = response.status == 429 || spent || !response.header("retry-after").empty() ||
                       response.body.contains("rate limit");
  return limited ? std::optional(std::ldexp(first_limit_delay, earlier_failures)) : std::nullopt;
}

}  // namespace rlbench::github
