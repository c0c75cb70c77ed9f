#pragma once

// The adapter for the kinds whose processes speak the worker protocol.

#include <memory>
#include <span>
#include <string>

#include "lib/suite/protocol.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::suite {

struct WorkerProgram {
  process::Command command;
  /// The likely cause when the worker exits with 0 and no answer.
  std::string if_silent;
  /// The worker takes seconds to load its code, so it is started before its set-up is due. It finds
  /// its benchmarks in the file that RLBENCH_BENCHMARKS_FILE names, and need load no others.
  bool slow_start = false;
  /// It connects to the socket that RLBENCH_PROTOCOL_SOCKET names, and inherits no descriptor.
  bool connects = false;
};

/// Asks a fresh worker for its benchmarks. `check`, if given, sees its greeting first.
[[nodiscard]] protocol::Listing list_benchmarks(
    const WorkerProgram& program, const RunOptions& options,
    void (*check)(const protocol::Hello&, const devices::Assignment&) = nullptr);

[[nodiscard]] std::unique_ptr<Runner> worker_runner(WorkerProgram program,
                                                    std::span<const model::Benchmark> benchmarks,
                                                    const RunOptions& options);

}  // namespace rlbench::suite
