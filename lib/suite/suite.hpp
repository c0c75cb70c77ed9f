#pragma once

// The one interface behind which every kind of suite is measured.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "lib/devices/assignment.hpp"
#include "lib/error/error.hpp"
#include "lib/process/command.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/process/tree.hpp"
#include "lib/suite/config.hpp"

namespace rlbench::suite {

struct Benchmark {
  std::string fullname;
  std::string name;
  std::optional<std::string> group;
  std::optional<std::string> param;
  std::vector<std::string> tags;
  /// Why it cannot run here, if that is known without setting it up.
  std::optional<std::string> skipped;
};

/// The benchmark crashed, hung or misbehaved. Other benchmarks can still be measured.
class Failure : public std::runtime_error {
 public:
  Failure(const std::string& reason, const std::string& output)
      : std::runtime_error(reason), output_(output) {}

  /// The end of what it printed.
  [[nodiscard]] std::string output() const { return output_.what(); }

 private:
  std::runtime_error output_;  // Unlike a string, copies without throwing.
};

/// The benchmark said that it cannot run here.
class Skipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The worker would ignore the devices that it is assigned.
class Unfit : public Error {
 public:
  using Error::Error;
};

/// What both sides of a pair are told.
struct Conditions {
  std::uint64_t seed = 0;
  devices::Assignment assignment;
  /// For the set-up, and for each round.
  double timeout_seconds = 240;
};

/// What a program that times its own loop took when it was tried.
struct Pace {
  double seconds_per_call = 0;
  /// The whole process, with its start and its set-up.
  double seconds_per_run = 0;
  /// The calls in a run, if the benchmark does not let rlbench choose.
  std::optional<std::int64_t> fixed_calls;
  bool threaded = false;
};

/// What a benchmark says about itself once it is set up.
struct Traits {
  std::optional<double> items;
  std::optional<std::string> item_unit;
  /// A round makes a multiple of this many calls.
  std::int64_t batch = 1;
  /// A round cannot repeat the call, or the batch.
  bool single_call = false;
  /// Every round is a new process, so nothing warms up or leaks from one to the next.
  bool process_per_round = false;
  /// It queues work on a device, which a freeze does not stop.
  bool offloads = false;
  std::optional<Pace> pace;
  /// Starting it can take seconds, which make longer pairs worth their time.
  bool slow_start = false;
};

/// What a benchmark says about itself once it has ended.
struct Findings {
  /// Replaces the listed one.
  std::optional<std::string> group;
  /// JSON objects, for the result files.
  std::optional<std::string> params;
  std::optional<std::string> extra_info;
  std::vector<std::string> warnings;
};

/// What one round took. Kinds that cannot tell CPU time and delay leave them 0, and `slept` true.
struct Round {
  double seconds = 0;
  double cpu_seconds = 0;
  /// Time spent ready to run but kept off a core, summed over the threads.
  double delay_seconds = 0;
  /// Whether any thread may have given up its core of its own accord.
  bool slept = true;
  /// It ended with processes still running, whose remaining work was not timed.
  bool cut_short = false;
  std::optional<std::string> digest;
  /// A GPU goes on while its thread is kept off a core, so no delay can be taken off the time.
  bool on_gpu = false;
  /// The most memory that the benchmark has held on its GPUs so far.
  std::optional<std::int64_t> peak_device_bytes;
};

/// Runs the rounds of one benchmark, and owns its processes. Methods throw Failure or Skipped.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  Runner(Runner&&) = delete;
  Runner& operator=(Runner&&) = delete;
  virtual ~Runner() = default;

  [[nodiscard]] virtual Traits traits() const = 0;

  /// Does the untimed set-up of the next round.
  virtual void prepare() = 0;

  /// Says that all later rounds will be frozen now and then, and timed from outside.
  virtual void expect_slicing() {}

  /// Starts a round and returns at once.
  virtual void begin(std::int64_t iterations, bool want_digest) = 0;

  /// The round, or nothing if it is still under way at the deadline.
  [[nodiscard]] virtual std::optional<Round> await(process::Clock::time_point deadline) = 0;

  /// The processes that exist now; null when there are none.
  [[nodiscard]] virtual const process::Tree* tree() const = 0;

  /// Keeps all later rounds on these cores.
  virtual void confine(std::span<const int> cores) = 0;

  /// The end of what the benchmark has printed.
  [[nodiscard]] virtual std::string output() = 0;

  /// Lets the benchmark clean up. Returns the highest resident size that its ended processes had.
  virtual std::int64_t finish() = 0;

  /// After `finish`.
  [[nodiscard]] virtual Findings findings() const { return {}; }
};

/// Completes the start of a benchmark. Throws Failure or Skipped.
using Launch = std::move_only_function<std::unique_ptr<Runner>()>;

/// One [[suite]] at one built revision.
class Suite {
 public:
  Suite() = default;
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;
  Suite(Suite&&) = delete;
  Suite& operator=(Suite&&) = delete;
  virtual ~Suite() = default;

  /// Throws Unfit.
  [[nodiscard]] virtual std::vector<Benchmark> list(const Conditions& conditions) const = 0;

  /// Sets the benchmark up in fresh processes.
  [[nodiscard]] virtual std::unique_ptr<Runner> start(const Benchmark& benchmark,
                                                      const Conditions& conditions) const = 0;

  /// As `start`, in two steps. The first returns at once, and may leave the processes loading their
  /// code, which both sides can do together. The arguments must outlive the second.
  [[nodiscard]] virtual Launch launch(const Benchmark& benchmark,
                                      const Conditions& conditions) const {
    return [&, this] { return start(benchmark, conditions); };
  }
};

[[nodiscard]] std::unique_ptr<Suite> open(const SuiteConfig& config,
                                          const std::filesystem::path& checkout,
                                          const process::Environment& environment);

/// The reason for a Failure by timeout; `what` is "set-up" or "a round".
[[nodiscard]] std::string timed_out(std::string_view what, const Conditions& conditions);

}  // namespace rlbench::suite
