#pragma once

// One side's measurements, as a pytest-benchmark file holds them.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/model/samples.hpp"

namespace rlbench::model {

/// What a result records of its device, besides "cpu" or "cuda".
struct Hardware {
  std::optional<std::string> gpu;
  std::optional<std::string> driver;
  /// Which devices the driver and its workers had; nothing in the usual case of one device.
  std::optional<std::string> placement;
};

/// The fields of Hardware, by their keys in every stored format.
inline constexpr std::array hardware_fields{std::pair{"gpu", &Hardware::gpu},
                                            std::pair{"gpu_driver", &Hardware::driver},
                                            std::pair{"device_placement", &Hardware::placement}};

/// The `commit_info` of a result file.
struct MeasuredCommit {
  std::string id;
  /// When the commit was committed and authored, in ISO 8601.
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
  /// The benchmark's own parameters and notes, as JSON objects.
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
  /// Its inputs, as a text that is equal for equal ones.
  std::optional<std::string> inputs;
  /// Why the benchmark has no figures, where the file says so.
  std::optional<FailureOrSkip> stopped;
};

/// One side's results, as a file is to hold them.
struct Results {
  std::vector<Measured> measured;
  /// The selected benchmarks that have no figures, by their fullnames.
  std::map<std::string, FailureOrSkip> unmeasured;
};

struct SavedFile {
  /// The file's path, as the user gave it.
  std::string name;
  std::optional<std::string> commit_id;
  /// Whether the results are of uncommitted edits on top of that commit.
  bool dirty = false;
  /// The processor, the interpreter and the build type, where the file names them.
  std::optional<std::string> processor;
  std::optional<std::string> interpreter;
  std::optional<std::string> build_type;
  /// The file's benchmarks, and those that it says it lacks; no fullname twice.
  std::vector<Saved> benchmarks;
  std::vector<Saved> unmeasured;
  /// The whole file as strict JSON in UTF-8, for an output folder: NaN and Infinity are null.
  std::string json;
};

}  // namespace rlbench::model
