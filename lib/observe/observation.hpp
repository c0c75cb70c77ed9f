#pragma once

// What an observed run shows of one side.

#include <sys/types.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lib/model/samples.hpp"
#include "lib/process/access.hpp"

namespace rlbench::observe {

/// The first lines of functions, by the real paths of their files. Line 0 is the module's own code.
using Lines = std::map<std::string, std::set<int>>;

/// What a Python worker says of itself.
struct CodeTrace {
  pid_t process = 0;
  /// The path of its interpreter.
  std::string python;
  Lines entered;
  /// The functions whose code something has taken, perhaps to compile it.
  Lines inspected;
  /// The modules that were loaded, in order.
  std::vector<std::string> modules;
  /// This is false if code may have run unseen, as in a fork.
  bool is_whole = true;
};

/// All that was done with one path.
struct PathUse {
  bool tested = false;
  bool read = false;
  bool ran = false;
  /// The worker loaded it as a module, so the CodeTrace says which parts of it ran.
  bool imported = false;
  bool listed = false;
  bool searched = false;
  bool written = false;
  bool created = false;
  /// It was wanted, but was not there.
  bool missed = false;

  [[nodiscard]] bool is_input() const { return read || ran || imported; }
};

/// What a side's processes did over some time.
struct Activity {
  std::map<std::string, PathUse> paths;
  std::optional<CodeTrace> code;
  /// Why its work may have used other paths too, such as "connected to another program".
  std::optional<std::string> gap;

  [[nodiscard]] bool has_input(const std::string& path) const {
    const auto use = paths.find(path);
    return use != paths.end() && use->second.is_input();
  }
};

/// Sums up accesses. Python's cached bytecode stands for its source, and rlbench's hooks and
/// pytest's cache are left out. `start` is what the worker did before.
[[nodiscard]] Activity activity_of(std::span<const process::Access> accesses,
                                   std::optional<CodeTrace> code, const Activity& start = {});

/// Reads one line of the file that lib/python/worker/rlbench_python/observer.py writes.
[[nodiscard]] std::optional<CodeTrace> parse_code_trace(const std::string& line);

/// One benchmark on one side.
struct Observation {
  /// What the worker did until it could serve benchmarks. Those of one pass share this.
  std::shared_ptr<const Activity> start;
  /// What the benchmark did, and the shared fixtures that were set up before it.
  Activity own;
  /// The rounds that were timed, which give only a rough figure.
  model::SideSamples samples;
  /// The time of the calls before those, less the first.
  double warm_up_seconds = 0;
  /// The time of the first run, for a command that is timed from outside.
  double first_run_seconds = 0;
  std::optional<model::FailureOrSkip> stopped;
};

/// Whether a pair differs so clearly, in speed, memory or results, that it must be measured.
[[nodiscard]] bool looks_changed(const Observation& base, const Observation& head,
                                 const model::MemoryLimit& memory);

/// Whether all the sides' adjacent rounds differ clearly.
[[nodiscard]] bool speed_differs(const model::SideSamples& base, const model::SideSamples& head);

}  // namespace rlbench::observe
