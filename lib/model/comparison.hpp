#pragma once

// The outcome of a comparison: all that reports are made from.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/model/packages.hpp"
#include "lib/model/results.hpp"

namespace rlbench::model {

enum class Verdict : std::uint8_t {
  regression,
  improvement,
  ok,
  inconclusive,
  added,
  removed,
  failed,
  incomparable,
};

struct MemoryRow {
  /// The verdict on memory, which is never added, removed or failed.
  Verdict verdict = Verdict::ok;
  Sides<std::int64_t> peak_bytes;
  /// Steady growth in bytes per round.
  Sides<std::int64_t> growth_bytes;
  /// The regression is for growth rather than for the peak.
  bool leak = false;
  /// The peak on the GPUs, which is recorded but not judged.
  Sides<std::optional<std::int64_t>> peak_device_bytes;
};

/// A function's own time, without its callees'.
struct FunctionCost {
  std::string name;
  /// The file name of the program or library that holds it.
  std::string object;
  Sides<double> seconds_per_call;

  bool operator==(const FunctionCost&) const = default;
};

/// The own time of the last function of a call stack.
struct StackCost {
  /// The stack's functions, outermost first.
  std::vector<std::string> frames;
  Sides<double> seconds_per_call;

  bool operator==(const StackCost&) const = default;
};

/// Where both sides spent a call of the benchmark. It is sampled apart from the timing.
struct Profile {
  /// What perf sampled: "cycles" or "cpu-clock".
  std::string event;
  Sides<std::int64_t> samples;
  /// The functions whose time grew, the most first.
  std::vector<FunctionCost> functions;
  std::vector<StackCost> stacks;

  bool operator==(const Profile&) const = default;
};

/// Where the sides' trajectories first differ.
struct FirstDifference {
  std::int64_t step = 0;
  std::string field;
};

/// A figure on which a benchmark's speed depends, and in which the sides differ.
struct MovedCondition {
  std::string name;
  Sides<double> value;
};

/// What a comparison says of one benchmark.
struct Row {
  std::string name;
  std::string fullname;
  /// Its fullname on base, when an alias joins two names.
  std::optional<std::string> renamed_from;
  /// The verdict on speed alone; memory has its own.
  Verdict verdict = Verdict::inconclusive;
  /// This is false if the change cannot matter to it. It is then `ok`, and was not measured.
  bool reached = true;
  std::optional<std::string> reached_because;
  /// For a regression: the changed functions that it runs, or else the other changes that it uses.
  std::vector<ChangedCode> changes;
  /// Calls per second. Head's is as in its result file, and base's is what the change makes it.
  Sides<std::optional<double>> ops;
  Timing head_timing;
  /// 100 (head ops / base ops - 1), estimated from the pairs.
  std::optional<double> change_pct;
  std::optional<std::array<double, 2>> interval_pct;
  /// Each pair's change. Empty for saved files.
  std::vector<double> pair_changes_pct;
  /// For an inconclusive row: about how many pairs in all would decide it.
  std::optional<int> pairs_needed;
  /// Measuring ended before the row was decided.
  bool cut_off = false;
  /// Something besides its estimate points to a loss that could not be judged: more memory, fewer
  /// threads at work, or the pairs from before base failed.
  bool looks_worse = false;
  double threshold_pct = 0;
  /// Items per call, and what an item is ("frames").
  Sides<std::optional<double>> items;
  std::optional<std::string> item_unit;
  /// The items per call differ, so the change is in items per second.
  bool per_item = false;
  std::optional<MemoryRow> memory;
  /// Whether equal seeds gave different digests; nothing without digests that repeat.
  std::optional<bool> results_changed;
  std::optional<FirstDifference> first_difference;
  /// The side gives different digests under one seed.
  Sides<bool> unrepeatable;
  std::vector<MovedCondition> conditions;
  /// --accept or the label covers the row: a regression is shown, but passes.
  bool accepted = false;
  Sides<bool> failed;
  /// Base alone failed, and not in a way that head can be taken to have repaired.
  bool base_unexcused = false;
  /// One line on why it is failed, incomparable, inconclusive or skipped.
  std::optional<std::string> reason;
  /// The end of a failed benchmark's output: arbitrary bytes, a few kilobytes at most.
  std::optional<std::string> output;
  std::optional<Profile> profile;
};

/// What --fail-on chose. A benchmark that fails on head fails the gate unless `never` is set.
struct FailOn {
  bool regression = true;
  bool inconclusive = false;
  bool incomparable = false;
  bool removed = false;
  bool changed = false;
  bool never = false;

  bool operator==(const FailOn&) const = default;
};

/// A limit that head's rlbench.toml sets higher than base's, or something more that it excludes.
struct Loosening {
  /// The limit's key in rlbench.toml.
  std::string setting;
  /// The benchmark whose own threshold it is, or that head's name for it excludes.
  std::optional<std::string> fullname;
  /// The pattern that head adds to `exclude`.
  std::optional<std::string> pattern;
  Sides<double> value;

  bool operator==(const Loosening&) const = default;
};

struct Comparison {
  /// The sides as the user named them: a revision, "work tree" or a file.
  Sides<std::string> label;
  Sides<std::optional<std::string>> sha;
  std::string device = "cpu";
  Hardware hardware;
  /// The sides were measured in pairs. For saved files machine drift is not ruled out.
  bool paired = true;
  /// A signal stopped the run: rows that were not finished are inconclusive.
  bool interrupted = false;
  double threshold_pct = 5;
  double memory_threshold_pct = 10;
  FailOn fail_on;
  /// Time spent measuring.
  double seconds = 0;
  /// This run's share, counted from 1, of the benchmarks in `all_fullnames`.
  int shard_index = 1;
  int shard_count = 1;
  std::vector<std::string> all_fullnames;
  std::vector<Row> rows;
  std::vector<std::string> warnings;
  std::vector<Loosening> loosened;
  std::vector<PackageChange> packages;
  /// The changed Python functions that none of the rows' benchmarks runs. Nothing if no Python
  /// benchmark was observed.
  std::optional<std::vector<ChangedCode>> not_run;
  /// Benchmarks that only base has, and that have no row because they were not selected.
  std::vector<std::string> also_removed;
  /// Benchmarks that have no row because of `exclude`.
  std::vector<std::string> excluded;
  /// What to give `rlbench compare` to repeat the run, all its shards included.
  std::vector<std::string> arguments;
};

/// A comparison that was read back from an output folder: one device's, or a shard of it.
struct Run {
  /// What tells the run from the report's others. Before shards are merged, it is its folder.
  std::string name;
  Comparison comparison;
  /// The pull request and the workflow run that its metadata.json claims.
  std::optional<std::uint64_t> pull_request;
  std::optional<std::uint64_t> run_id;
  /// The pull request's head that the run stands for; empty when unknown.
  std::string head;
};

}  // namespace rlbench::model
