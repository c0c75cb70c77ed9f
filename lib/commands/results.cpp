#include "lib/commands/results.hpp"

#include <utility>

#include "lib/commands/commands.hpp"
#include "lib/model/pass_fail.hpp"
#include "lib/verdict/measured.hpp"

namespace rlbench::commands {

std::vector<model::Measured> results_of(std::span<const measure::BenchmarkMeasurement> measurements,
                                        Side side, const devices::Assignment& assignment) {
  std::vector<model::Measured> results;
  for (const auto& measurement : measurements) {
    if (auto result = verdict::result_of(measurement.samples(), side)) {
      result->device = assignment.kind();
      result->hardware = assignment.hardware();
      results.push_back(*std::move(result));
    }
  }
  return results;
}

int status_of(const model::Comparison& comparison) {
  if (comparison.interrupted) {
    return exit_interrupted;
  }
  if (!model::passed(comparison)) {
    return exit_gate_failed;
  }
  if (model::judged_nothing(comparison)) {
    throw Error("nothing could be judged: no benchmark has comparable figures on both sides",
                "the reasons are in the table and its notes");
  }
  return exit_passed;
}

}  // namespace rlbench::commands
