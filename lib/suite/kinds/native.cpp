// kind = "native": a program that speaks the worker protocol, as those built on the harness do.

#include <utility>

#include "lib/runners/protocol.hpp"
#include "lib/runners/worker_suite.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {
namespace {

void check_capabilities(const runners::protocol::Hello& hello,
                        const devices::Assignment& assignment) {
  if (assignment.gpu && !hello.has("cuda")) {
    throw CannotRun("a GPU was asked for, but its worker was built without CUDA kernels",
                    "use --device cpu; or build it with nvcc on PATH, and let its main() return "
                    "rlbench::serve({.cuda = true})",
                    false);
  }
  if (const auto placement = assignment.placement(); placement && !hello.has("placement")) {
    throw CannotRun(
        "its worker is too old for the placement '" + *placement + "'",
        "leave out --local, --num-gpus and --num-gpus-per-worker, or use a later revision", false);
  }
}

class NativeSuite final : public Suite {
 public:
  explicit NativeSuite(process::Command command)
      : program_{.command = std::move(command),
                 .if_silent = "a native suite's main() must return rlbench::serve()"} {}

  std::vector<model::Benchmark> list(const RunOptions& options) override {
    auto listing = runners::list_benchmarks(*program_.start(), options, check_capabilities);
    if (const auto& reason = listing.unfit) {
      throw CannotRun("its worker cannot use the GPU: " + *reason, "mend that, or use --device cpu",
                      false);
    }
    if (options.assignment.gpu) {
      // main() may have started CUDA, which does not work in a fork.
      for (auto& benchmark : listing.benchmarks) {
        benchmark.forks = false;
      }
    }
    return std::move(listing.benchmarks);
  }

  std::unique_ptr<Runner> start(std::span<const model::Benchmark> benchmarks,
                                const RunOptions& options) override {
    return runners::worker_runner(program_, benchmarks, options);
  }

 private:
  runners::WorkerProgram program_;
};

std::unique_ptr<Suite> open_native(const config::SuiteConfig& config, const BuildContext& build) {
  return std::make_unique<NativeSuite>(build.shell_command(config.run));
}

}  // namespace

const Kind native_kind{.name = "native", .open = open_native};

}  // namespace rlbench::suite
