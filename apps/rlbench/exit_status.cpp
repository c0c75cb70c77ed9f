#include "apps/rlbench/exit_status.hpp"

#include "apps/rlbench/subcommands.hpp"
#include "lib/compare/gate.hpp"
#include "lib/error/error.hpp"

namespace rlbench::cli {

int status_of(const compare::Comparison& comparison) {
  if (comparison.interrupted) {
    return exit_interrupted;
  }
  if (!compare::passed(comparison)) {
    return exit_gate_failed;
  }
  if (compare::judged_nothing(comparison)) {
    throw Error("nothing could be judged: no benchmark has comparable figures on both sides",
                "the reasons are in the table and its notes");
  }
  return exit_passed;
}

}  // namespace rlbench::cli
