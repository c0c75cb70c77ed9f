#include "workloads/envs/step_counter.hpp"

#include <fmt/format.h>

#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::envs {

StepCounter::StepCounter(std::unique_ptr<Env> inner, std::int64_t max_steps)
    : inner_(std::move(inner)), max_steps_(max_steps) {
  if (!inner_) {
    throw Error("StepCounter has no environment", "pass the one whose steps it should count");
  }
  if (max_steps < 1) {
    throw Error(fmt::format("StepCounter cannot end episodes after {} steps", max_steps),
                "allow at least 1");
  }
  spec_ = inner_->spec();
  spec_.observations.push_back({.key = "step_count", .dtype = Dtype::int64, .shape = {1}});
}

void StepCounter::reset() {
  (*inner_).reset();
  count_ = 0;
}

Outcome StepCounter::step(std::span<const double> action) {
  Outcome outcome = inner_->step(action);
  ++count_;
  outcome.truncated = outcome.truncated || count_ >= max_steps_;
  return outcome;
}

void StepCounter::observe(Observation out) const {
  inner_->observe(out);
  out.field<std::int64_t>(spec_.observations.size() - 1)[0] = count_;
}

}  // namespace rlbench::envs
