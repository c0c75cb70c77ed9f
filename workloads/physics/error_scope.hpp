#pragma once

namespace rlbench::physics {

/// While an ErrorScope exists, MuJoCo's errors on this thread throw an Error and its warnings are
/// silent. Left alone, MuJoCo exits on an error and writes a log file into the current directory.
/// Outside any scope, messages go to the handler that the program had before.
class ErrorScope {
 public:
  ErrorScope();
  ErrorScope(const ErrorScope&) = delete;
  ErrorScope& operator=(const ErrorScope&) = delete;
  ErrorScope(ErrorScope&&) = delete;
  ErrorScope& operator=(ErrorScope&&) = delete;
  ~ErrorScope();
};

}  // namespace rlbench::physics
