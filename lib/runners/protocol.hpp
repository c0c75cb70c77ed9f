#pragma once

// The driver's side of docs/protocol.md: requests to text, and text to replies.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/suite/suite.hpp"

namespace rlbench::runners::protocol {

inline constexpr int version = 1;

[[nodiscard]] std::string list_request(const suite::RunOptions& options);
[[nodiscard]] std::string setup_request(const std::string& fullname,
                                        const suite::RunOptions& options);
[[nodiscard]] std::string prepare_request();
[[nodiscard]] std::string round_request(const suite::RoundRequest& request);
[[nodiscard]] std::string finish_request();

/// The content of the file that tells a worker which benchmarks it will be asked for.
[[nodiscard]] std::string benchmarks_file(std::span<const model::Benchmark> benchmarks);

struct Hello {
  std::vector<std::string> capabilities;

  [[nodiscard]] bool has(std::string_view capability) const {
    return std::ranges::contains(capabilities, capability);
  }
};
struct Listing {
  std::vector<model::Benchmark> benchmarks;
  /// Why it cannot use the device.
  std::optional<std::string> unfit;
};
struct Ready {
  suite::Traits traits;
  bool wants_prepare = false;
};
struct Prepared {};
struct Skip {
  std::string reason;
};
/// The worker's own error, or what is wrong with its line.
struct Fault {
  std::string reason;
};
/// A type that a later worker added, to be passed over.
struct Unknown {};

using Reply = std::variant<Hello, Listing, Ready, Prepared, model::Round, model::BenchmarkMetadata,
                           Skip, Fault, Unknown>;

[[nodiscard]] Reply parse_reply(std::string_view line);

}  // namespace rlbench::runners::protocol
