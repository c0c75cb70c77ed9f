#pragma once

// The adapter for the kinds whose processes speak the worker protocol.

#include <memory>
#include <span>
#include <string>

#include "lib/runners/protocol.hpp"
#include "lib/runners/worker.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::runners {

struct WorkerProgram {
  process::Command command;
  /// The likely cause when the worker exits with 0 and no answer.
  std::string if_silent;
  /// It is one of rlbench's Python modules. These connect to the socket that
  /// RLBENCH_PROTOCOL_SOCKET names, and load only the benchmarks in RLBENCH_BENCHMARKS_FILE.
  bool is_python = false;

  [[nodiscard]] std::unique_ptr<Worker> start() const;
};

/// Asks a fresh worker for its benchmarks. `check`, if given, sees its greeting first.
[[nodiscard]] protocol::Listing list_benchmarks(
    Worker& worker, const suite::RunOptions& options,
    void (*check)(const protocol::Hello&, const devices::Assignment&) = nullptr);

[[nodiscard]] std::unique_ptr<suite::Runner> worker_runner(
    WorkerProgram program, std::span<const model::Benchmark> benchmarks,
    const suite::RunOptions& options);

}  // namespace rlbench::runners
