#pragma once

#include <string>
#include <vector>

#include "lib/files/descriptor.hpp"
#include "lib/process/tree.hpp"

namespace rlbench::profile {

/// One run of the perf program, without this process's secrets or the user's settings. What it
/// writes is kept in memory, so that nothing is left behind however this process ends.
class PerfRun {
 public:
  /// What to call the run's own standard input and output in its arguments.
  static constexpr auto input_path = "/proc/self/fd/0";
  static constexpr auto output_path = "/proc/self/fd/1";

  explicit PerfRun(const std::vector<std::string>& arguments, int input = -1, int channel = -1);

  [[nodiscard]] int exit_descriptor() const { return tree_.exit_descriptor(); }

  /// Waits for its end, and returns its output. Throws an Error if it fails or hangs.
  const files::Descriptor& finish();

  /// As `finish`, with the output as text.
  [[nodiscard]] std::string text();

  /// Ends perf, and throws the Error that says what went wrong.
  [[noreturn]] void fail();

 private:
  files::Descriptor output_;
  files::Descriptor errors_;
  process::Tree tree_;
};

/// How long perf may take over one step.
inline constexpr double perf_patience_seconds = 120;

}  // namespace rlbench::profile
