#pragma once

// The adapter for programs that time their own loops. A call is an iteration of the loop, and a
// round is one run of the program. A kind says how to ask for a run and how to read its result. The
// adapter finds the number of calls, runs the program, and takes other programs' delays off the
// time. A run that times several benchmarks is a round of each.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/suite/suite.hpp"

namespace rlbench::runners {

/// One run of one benchmark's loop.
struct LoopRequest {
  std::string fullname;
  std::int64_t calls = 1;
  /// How long that many calls should take, for a program that can be told only a time.
  double seconds = 0;
  /// A file for the program to write its results in.
  std::filesystem::path results;
};

/// Tells when a loop ran, for a program that writes each result as soon as it has it.
struct LoopSpan {
  /// The loop ended when the file of results reached this size.
  std::uintmax_t result_bytes = 0;
  double seconds = 0;
};

/// A look at a run that has one thread.
struct RunSample {
  double seconds = 0;
  /// How long other programs have kept it off its core so far.
  double delay_seconds = 0;
  std::uintmax_t result_bytes = 0;
};

/// The share of a loop's time that was delay.
[[nodiscard]] double delayed_share(const LoopSpan& loop, std::span<const RunSample> samples);

/// What a run says of its loop.
struct LoopTiming {
  double seconds_per_call = 0;
  /// Without it, nothing is taken off the time, and a program with several threads is threaded.
  std::optional<double> cpu_seconds_per_call;
  /// From this, the adapter works out the CPU time of a program with one thread.
  std::optional<LoopSpan> span;
  /// The time is on a clock of the benchmark's own, which nothing can be taken off.
  bool own_clock = false;
  bool threaded = false;
  /// The number of calls that it made, if the benchmark does not let rlbench choose.
  std::optional<std::int64_t> fixed_calls;
  std::optional<double> items;
  std::optional<std::string> item_unit;
  /// The unit that a command printed after its figure, which is not converted.
  std::string figure_unit;
  /// Why its figure cannot be used, though those of the run's other benchmarks can.
  std::optional<std::string> problem;
};

using LoopTimings = std::map<std::string, LoopTiming>;

/// What a run printed.
struct Printed {
  std::string whole;
  /// Its end, for a Failure.
  std::string tail;
};

struct SelfTimedProgram {
  std::function<std::vector<model::Benchmark>(const suite::RunOptions&)> list;
  std::function<process::Command(const LoopRequest&, const suite::RunOptions&)> command;
  /// Reads a run's results, by fullname. Throws Failure or Skipped.
  std::function<LoopTimings(const LoopRequest&, const Printed&)> read;
  /// What runs before each run, untimed.
  std::optional<process::Command> before_each;
  /// The length of a loop: enough to be timed well, and about what a program needs to start.
  double loop_seconds = 0.005;
};

/// A small part of a clock cycle: a loop that is faster than this was removed by the compiler.
inline constexpr double shortest_call_seconds = 1e-12;

[[nodiscard]] std::unique_ptr<suite::Suite> self_timed_suite(SelfTimedProgram program);

/// Runs a command to its end, as for a listing. Throws Failure.
[[nodiscard]] Printed run_once(const process::Command& command, const suite::RunOptions& options,
                               const std::optional<process::Command>& before = {});

/// The round of `calls` iterations at the pace that a run reported. Delay is known only for the
/// `whole` process, of which the loop is a part. `alone` is whether it had just one thread.
[[nodiscard]] model::Round round_of(const LoopTiming& loop, double calls, const model::Round& whole,
                                    bool alone);

}  // namespace rlbench::runners
