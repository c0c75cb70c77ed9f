#pragma once

// One side's measurements, as a pytest-benchmark file holds them.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/results/hardware.hpp"

namespace rlbench::results {

struct Commit {
  std::string id;
  /// ISO 8601.
  std::string time;
  std::string author_time;
  bool dirty = false;
  std::string project;
  std::string branch;
};

/// A benchmark to write.
struct Measured {
  std::optional<std::string> group;
  std::string name;
  std::string fullname;
  std::optional<std::string> param;
  /// Seconds per iteration for each round, in run order: at least one, all positive and finite.
  std::vector<double> data;
  /// Calls per round.
  std::int64_t iterations = 1;
  /// Items per call.
  std::optional<double> items;
  std::optional<std::string> item_unit;
  std::string device = "cpu";
  std::int64_t peak_rss_bytes = 0;
  Hardware hardware;
  std::optional<std::int64_t> peak_device_bytes;
  /// The benchmark's own, as JSON objects.
  std::optional<std::string> params;
  std::optional<std::string> extra_info;
};

/// The `stats` that reports show: seconds per call, and two counts. A file may lack any.
struct Timing {
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> mean;
  std::optional<double> median;
  std::optional<double> stddev;
  std::optional<double> rounds;
  std::optional<double> iterations;
};

inline constexpr std::array timing_fields{std::pair{"min", &Timing::min},
                                          std::pair{"max", &Timing::max},
                                          std::pair{"mean", &Timing::mean},
                                          std::pair{"median", &Timing::median},
                                          std::pair{"stddev", &Timing::stddev},
                                          std::pair{"rounds", &Timing::rounds},
                                          std::pair{"iterations", &Timing::iterations}};

/// A benchmark that was read. Its figures are as the file gave them: they may be zero or NaN.
struct Saved {
  std::string name;
  std::string fullname;
  double ops = 0;
  double median_seconds = 0;
  Timing timing;
  std::optional<double> items;
  std::optional<std::string> item_unit;
  std::optional<std::string> device;
  Hardware hardware;
  std::optional<std::int64_t> peak_device_bytes;
  std::optional<std::int64_t> peak_rss_bytes;
  /// Only Google Benchmark gives the rest. With an error or a skip there are no figures.
  std::optional<std::string> error;
  std::optional<std::string> skip;
  /// Per call.
  double cpu_seconds = 0;
  bool threaded = false;
};

/// Google Benchmark's units of time, and how many of each make a second.
inline constexpr std::array google_units{std::pair{"ns", 1e9}, std::pair{"us", 1e6},
                                         std::pair{"ms", 1e3}, std::pair{"s", 1.0}};

struct SavedFile {
  /// As the user gave it.
  std::string name;
  std::optional<std::string> commit_id;
  /// The processor's name, when the file gives one.
  std::optional<std::string> processor;
  /// Fullnames are unique.
  std::vector<Saved> benchmarks;
  /// The whole file as strict JSON in UTF-8, for an output folder: NaN and Infinity are null.
  std::string json;
};

}  // namespace rlbench::results
