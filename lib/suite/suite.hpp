#pragma once

// The one interface behind which every kind of suite is measured. In: a [[suite]] and the build
// that it runs in, from which its kind (kinds/table.hpp) makes a Suite. Out: the benchmarks that
// the Suite lists, and a Runner for each side of a pair, which runs one round at a time.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "lib/devices/assignment.hpp"
#include "lib/error/error.hpp"
#include "lib/model/samples.hpp"
#include "lib/process/tree.hpp"
#include "lib/suite/origin.hpp"

namespace rlbench::suite {

/// The benchmark crashed, hung or misbehaved. Other benchmarks can still be measured.
class Failure : public std::runtime_error {
 public:
  Failure(const std::string& reason, const std::string& output, bool excusable = true)
      : std::runtime_error(reason), output_(output), excusable_(excusable) {}

  /// The benchmark ran, but its figure cannot be read.
  [[nodiscard]] static Failure unreadable(const std::string& reason, const std::string& output) {
    return {reason, output, false};
  }

  /// As in model::FailureOrSkip.
  [[nodiscard]] bool excusable() const { return excusable_; }

  /// The end of what the benchmark printed.
  [[nodiscard]] std::string output() const { return output_.what(); }
  [[nodiscard]] model::FailureOrSkip as_outcome() const {
    return {.failed = true, .reason = what(), .output = output(), .excusable = excusable_};
  }

 private:
  std::runtime_error output_;  // Unlike a string, copies without throwing.
  bool excusable_;
};

/// The benchmark said that it cannot run here.
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The whole suite cannot run as it is configured, or on the devices that it is assigned.
class CannotRun : public Error {
 public:
  explicit CannotRun(const std::string& message, const std::string& hint = {},
                     bool excusable = true)
      : Error(message, hint), excusable_(excusable) {}

  /// As in model::FailureOrSkip.
  [[nodiscard]] bool excusable() const { return excusable_; }

 private:
  bool excusable_;
};

/// What both sides of a pair are told.
struct RunOptions {
  std::uint64_t seed = 0;
  devices::Assignment assignment;
  /// The limit on the set-up, and on each round.
  double timeout_seconds = 240;
  /// Variables for the processes, which yield to those that the user has set.
  process::Environment variables;
  /// In a pair that will be judged: a text that stands for its two revisions, or is empty if only
  /// one takes part.
  std::optional<std::string> revisions;
  /// The worker is to fork a child for each benchmark, as in a pass.
  bool forks = false;
  /// Where the paths that the processes use are noted, in an observed run.
  process::AccessLog* log = nullptr;

  /// The Failure for `what`, such as "a round", taking longer than the timeout.
  [[nodiscard]] Failure timed_out(std::string_view what, const std::string& output) const;
};

/// What a program that times its own loop took when it was tried.
struct CalibratedTiming {
  double seconds_per_call = 0;
  /// The time of the whole process, with its start and its set-up.
  double seconds_per_run = 0;
  /// The calls that fill a run, and whether the benchmark insists on that number.
  std::int64_t calls = 1;
  bool fixed = false;
  bool threaded = false;
};

/// What a round of a benchmark is.
enum class RoundKind : std::uint8_t {
  /// The call, repeated as often as rlbench asks.
  repeated_calls,
  /// One call, or one batch of calls.
  single_call,
  /// The first call or batch in a process, which thus gets no warm-up and no second round.
  first_call,
  /// A run of a program, timed from outside.
  whole_run,
  /// A run of a program that times its own loop.
  self_timed_run,
};

/// The child that a worker has forked for a benchmark.
struct Fork {
  /// This is 0 if the worker serves the benchmark itself.
  pid_t process = 0;
  /// The child's process group. Freezing it alone leaves the parents asleep, who would otherwise
  /// disturb one side's core more than the other's.
  pid_t group = 0;
  /// What to add to the child's peak memory to get that of a fresh process. It may be negative.
  std::int64_t peak_correction_bytes = 0;
};

/// What a benchmark says about itself once it is set up.
struct Traits {
  std::optional<double> items;
  std::optional<std::string> item_unit;
  RoundKind round = RoundKind::repeated_calls;
  /// A round makes a multiple of this many calls.
  std::int64_t batch = 1;
  /// Whether a round may be frozen now and then, and be timed from outside.
  bool sliceable = true;
  /// The pace of a self-timed run.
  std::optional<CalibratedTiming> calibrated;
  Fork fork;

  /// Whether every round is a new process, so that nothing warms up or leaks between rounds.
  [[nodiscard]] bool process_per_round() const {
    return round == RoundKind::whole_run || round == RoundKind::self_timed_run;
  }
  [[nodiscard]] bool repeats_calls() const {
    return round == RoundKind::repeated_calls || round == RoundKind::self_timed_run;
  }
};

struct RoundRequest {
  std::int64_t iterations = 1;
  bool want_digest = false;
  /// The round is no warm-up.
  bool recorded = false;
  /// The round will be frozen now and then, and timed from outside.
  bool sliced = false;
};

/// What is known of a benchmark only once it has ended.
struct Finished {
  /// The highest resident size that the processes of its rounds had, where each round is one.
  std::int64_t peak_bytes = 0;
  model::BenchmarkMetadata metadata;
};

/// Owns one side's processes, which serve each of their benchmarks from `set_up` to `finish`.
/// Methods throw Failure or Skipped.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  Runner(Runner&&) = delete;
  Runner& operator=(Runner&&) = delete;
  virtual ~Runner() = default;

  /// Waits until the processes have loaded their code.
  virtual void await_start() {}

  /// Starts to set up the benchmark at this position among the runner's, and returns at once, so
  /// that both sides can do it together.
  virtual void begin_set_up(std::size_t /*position*/) {}

  /// Waits for the set-up that was begun, or else sets up the runner's first benchmark.
  [[nodiscard]] virtual Traits set_up() = 0;

  /// Does the untimed set-up of the next round.
  virtual void prepare() {}

  /// Starts a round and returns at once.
  virtual void begin(const RoundRequest& request) = 0;

  /// The round, or nothing if it is still under way at the deadline.
  [[nodiscard]] virtual std::optional<model::Round> await(process::Clock::time_point deadline) = 0;

  /// The processes that exist now; null when there are none.
  [[nodiscard]] virtual const process::Tree* tree() const = 0;

  /// Keeps the benchmark's later rounds on these cores.
  virtual void confine(std::span<const int> cores) = 0;

  /// The end of what the benchmark has printed.
  [[nodiscard]] virtual std::string output() = 0;

  /// Starts the benchmark's clean-up and returns at once, so that both sides can do it together.
  virtual void begin_finish() {}

  /// Lets the benchmark clean up, or waits for the clean-up that was begun.
  virtual Finished finish() = 0;

  /// Lets the processes tear down what their benchmarks shared, and waits for them to leave.
  virtual void dismiss() {}
};

/// One [[suite]] at one built revision.
class Suite {
 public:
  Suite() = default;
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;
  Suite(Suite&&) = delete;
  Suite& operator=(Suite&&) = delete;
  virtual ~Suite() = default;

  /// Starts the work of `list` and returns at once, if that work is slow. Returns whether it did.
  virtual bool begin_listing(const RunOptions& /*options*/) { return false; }

  /// The suite's benchmarks. Throws CannotRun, Failure or Skipped.
  [[nodiscard]] virtual std::vector<model::Benchmark> list(const RunOptions& options) = 0;

  /// A runner that can serve any of `benchmarks`, which are several only if the options ask for
  /// forks.
  /// This returns at once, and may leave fresh processes loading their code.
  [[nodiscard]] virtual std::unique_ptr<Runner> start(std::span<const model::Benchmark> benchmarks,
                                                      const RunOptions& options) = 0;
};

/// A benchmark at one built revision.
struct BuiltBenchmark {
  Suite* suite = nullptr;
  std::string suite_name;
  model::Benchmark benchmark;
  /// Whether its processes may exist beside the other side's.
  bool may_overlap = true;
  /// Whether passes may serve it.
  bool may_fork = false;
  /// A text that is equal for revisions with equal files.
  std::string files_id;
  /// This is null if it runs in place, with no revision.
  std::shared_ptr<const Origin> origin;
  /// A warning to give if it fails; may be empty.
  std::string note_on_failure;
  /// Its suite names a file that only the other side has, which excuses any failure.
  bool lacks_named_file = false;
};

/// One benchmark at both revisions, or at the one that has it.
using BuiltSides = Sides<std::optional<BuiltBenchmark>>;

}  // namespace rlbench::suite
