#include "workloads/physics/error_scope.hpp"

#include <mujoco/mujoco.h>

#include <string>

#include "lib/error/error.hpp"

namespace rlbench::physics {
namespace {

int& open_scopes() {
  thread_local int count = 0;
  return count;
}

void handle(const mjLogMessage* message);

/// The first call installs `handle`.
mjfLogHandler replaced_handler() {
  static const mjfLogHandler replaced = mju_setLogHandler(handle);
  return replaced;
}

void handle(const mjLogMessage* message) {
  if (open_scopes() == 0) {
    if (const mjfLogHandler replaced = replaced_handler()) {
      replaced(message);
    }
  } else if (message->level == mjLOG_ERROR) {
    throw Error(std::string("MuJoCo stopped: ") + message->subject,
                "check the model and its options, then reset the simulation");
  }
}

}  // namespace

ErrorScope::ErrorScope() {
  replaced_handler();
  ++open_scopes();
}

ErrorScope::~ErrorScope() { --open_scopes(); }

}  // namespace rlbench::physics
