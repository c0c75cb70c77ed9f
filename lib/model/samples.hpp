#pragma once

// Raw measurements: what verdicts are computed from, and what recordings hold.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "lib/model/changed_code.hpp"
#include "lib/model/sides.hpp"

namespace rlbench::model {

/// Why one side of a benchmark has no figures.
struct FailureOrSkip {
  bool failed = false;
  std::string reason;
  /// The end of what a benchmark that failed had printed.
  std::string output;
  /// Whether head has repaired the benchmark, if only base fails so. A missing command, a figure
  /// that cannot be read and a failed build say nothing of the benchmark.
  bool excusable = true;
};

/// A benchmark as its suite lists it. A file or folder that the suite could not load is listed too,
/// as one that failed.
struct Benchmark {
  std::string fullname;
  std::string name;
  std::optional<std::string> group;
  std::optional<std::string> param;
  std::vector<std::string> tags;
  /// Its inputs, as a text that is equal for equal ones.
  std::optional<std::string> inputs;
  /// Why it cannot run here, if that is known without setting it up.
  std::optional<FailureOrSkip> stopped;
  /// Whether its worker can fork a child for it, as a pass needs.
  bool forks = false;
  /// It stands for a file that needs a package which is not installed, and is skipped.
  bool lacks_dependency = false;
  /// It is a file or a test case that skipped itself, and that may hold no benchmark at all.
  bool is_placeholder = false;
  /// Its position among the parameters of its function, for a worker that cannot tell by the name.
  std::optional<std::int64_t> index;
};

/// What a simulation did under one seed.
struct Trajectory {
  std::vector<std::string> fields;
  /// A hash of each field at the first step, then of each at the second, and so on.
  std::vector<std::int64_t> hashes;
};

/// What a benchmark says about itself once it has ended.
struct BenchmarkMetadata {
  /// A group that replaces the listed one.
  std::optional<std::string> group;
  /// JSON objects, for the result files.
  std::optional<std::string> params;
  std::optional<std::string> extra_info;
  std::vector<std::string> warnings;
  /// The unit that a command printed after its own figure.
  std::string figure_unit;
  /// The type of a result whose work is done only as it is consumed, such as "generator".
  std::string lazy_result;
  /// A text that stands for its results. It takes the place of the first round's.
  std::optional<std::string> digest;
  Trajectory trajectory;
  /// Figures on which its speed depends, such as the mean number of contacts, by name.
  std::map<std::string, double> conditions;
};

/// What one round took. Kinds that cannot tell CPU time and delay leave them 0, and `slept` true.
struct Round {
  double seconds = 0;
  double cpu_seconds = 0;
  /// Time spent ready to run but kept off a core, summed over the threads.
  double delay_seconds = 0;
  /// Whether any thread may have given up its core of its own accord.
  bool slept = true;
  /// The round ended with processes still running, whose remaining work was not timed.
  bool cut_short = false;
  std::optional<std::string> digest;
  /// A GPU goes on while its thread is kept off a core, so no delay can be taken off the time.
  bool on_gpu = false;
  /// The most memory that the benchmark has held on its GPUs so far.
  std::optional<std::int64_t> peak_device_bytes;
  /// The time that really passed, where `seconds` is on a clock of the benchmark's own.
  std::optional<double> wall_seconds;
};

/// One side of one pair.
struct SideSamples {
  /// Calls per round.
  std::int64_t iterations = 1;
  /// The rounds in run order. Round i of one side ran next to round i of the other.
  std::vector<Round> rounds;
  std::optional<double> items;
  std::optional<std::string> item_unit;
  std::optional<std::string> digest;
  /// The time of the first call in the process, if that was a warm-up.
  std::optional<double> first_call_seconds;
  /// The highest resident size from the end of the set-up on; 0 if it could not be seen.
  std::int64_t peak_bytes = 0;
  /// Private memory after the warm-up and after each round, or each 2 ms of shorter rounds. Empty
  /// in a short pair, and when each round is a process.
  std::vector<std::int64_t> private_bytes;
  bool process_per_round = false;
  BenchmarkMetadata metadata;

  void add_metadata(BenchmarkMetadata said) {
    metadata = std::move(said);
    digest = metadata.digest ? metadata.digest : digest;
  }
};

/// One benchmark in one process of each side. A side that did not take part has no rounds.
struct PairSamples {
  Sides<SideSamples> sides;
  /// Either side runs several threads at once, so both had all the cores.
  bool parallel = false;
  /// Threads were seen to work at once. A program that times itself is parallel if it only has
  /// them.
  bool threads_overlap = false;
  /// How many cores each side could use.
  int cores = 1;
  /// The sides took turns within rounds, and `seconds` is the time each was allowed to run.
  bool sliced = false;
  /// Those turns took a millisecond each.
  bool finely_sliced = false;
  /// The processes were forked for it in a pass.
  bool in_pass = false;
  /// It has enough rounds to meet stalls and leaks. A short pair only finds its processes' speed.
  bool is_long = true;
  std::uint64_t seed = 0;

  [[nodiscard]] bool both_ran() const {
    return !sides.base.rounds.empty() && !sides.head.rounds.empty();
  }
};

/// All that was measured of one benchmark.
struct BenchmarkSamples {
  /// Head's name for the benchmark, or base's if head removed it.
  std::string fullname;
  Sides<std::optional<Benchmark>> listed;
  /// The pairs in run order.
  std::vector<PairSamples> pairs;
  Sides<std::optional<FailureOrSkip>> stopped;
  std::set<std::string> warnings;
  /// A rough figure for both sides, if the change does not reach it. It then has no pairs.
  std::optional<SideSamples> unreached;
  /// Why the change may reach it, and the changed code that it uses.
  std::optional<std::string> reached_because;
  std::vector<ChangedCode> changes;
  /// Whether a side gave its digest again under the same seed. It is asked only if the sides
  /// differ.
  Sides<std::optional<bool>> repeats;
};

/// The rise in peak memory that is a regression.
struct MemoryLimit {
  double threshold_pct = 10;
  /// A smaller change of the peak never counts, whatever its share.
  double floor_mib = 2;
};

/// Why measuring ended.
enum class StopReason : std::uint8_t { finished, out_of_budget, interrupted };

}  // namespace rlbench::model
