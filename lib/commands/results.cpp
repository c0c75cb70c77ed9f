#include "lib/commands/results.hpp"

#include <utility>

#include "lib/commands/commands.hpp"
#include "lib/model/pass_fail.hpp"
#include "lib/verdict/measured.hpp"

namespace rlbench::commands {

model::Results results_of(std::span<const measure::BenchmarkMeasurement> measurements, Side side,
                          const devices::Assignment& assignment) {
  model::Results results;
  for (const auto& measurement : measurements) {
    const auto& samples = measurement.samples();
    if (auto result = verdict::result_of(samples, side)) {
      result->device = assignment.kind();
      result->hardware = assignment.hardware();
      results.measured.push_back(*std::move(result));
    } else if (const auto& listed = samples.listed[side]) {
      results.unmeasured.emplace(listed->fullname,
                                 samples.stopped[side].value_or(model::FailureOrSkip{
                                     .reason = "it got no turn before measuring ended"}));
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
  if (const auto why = model::why_unjudged(comparison)) {
    throw Error(*why,
                "the reasons are in the table and its notes; --accept NAME waives a benchmark");
  }
  return exit_passed;
}

}  // namespace rlbench::commands
