#include "lib/suite/native_suite.hpp"

#include <algorithm>
#include <utility>

#include "lib/suite/protocol.hpp"
#include "lib/suite/worker.hpp"
#include "lib/suite/worker_runner.hpp"

namespace rlbench::suite {
namespace {

constexpr const char* if_silent = "a native suite's main() must return rlbench::serve()";

void check_fit(const protocol::Hello& hello, const devices::Assignment& assignment) {
  if (assignment.gpu && !std::ranges::contains(hello.capabilities, "cuda")) {
    throw Unfit("a GPU was asked for, but its worker was built without CUDA kernels",
                "use --device cpu; or build it with nvcc on PATH, and let its main() return "
                "rlbench::serve({.cuda = true})");
  }
  if (const auto placement = assignment.placement();
      placement && !std::ranges::contains(hello.capabilities, "placement")) {
    throw Unfit("its worker is too old for the placement '" + *placement + "'",
                "leave out --local, --num-gpus and --num-gpus-per-worker, or use a later revision");
  }
}

class NativeSuite final : public Suite {
 public:
  explicit NativeSuite(process::Command command) : command_(std::move(command)) {}

  [[nodiscard]] std::vector<Benchmark> list(const Conditions& conditions) const override {
    Worker worker(command_, if_silent);
    check_fit(worker.expect<protocol::Hello>(conditions), conditions.assignment);
    worker.send(protocol::list_request(conditions));
    auto listing = worker.expect<protocol::Listing>(conditions);
    worker.dismiss();
    if (const auto& reason = listing.unfit) {
      throw Unfit("its worker cannot use the GPU: " + *reason, "mend that, or use --device cpu");
    }
    return std::move(listing.benchmarks);
  }

  [[nodiscard]] std::unique_ptr<Runner> start(const Benchmark& benchmark,
                                              const Conditions& conditions) const override {
    if (benchmark.skipped) {
      throw Skipped(*benchmark.skipped);
    }
    return set_up(std::make_unique<Worker>(command_, if_silent), benchmark, conditions);
  }

 private:
  process::Command command_;
};

}  // namespace

std::unique_ptr<Suite> native_suite(const process::Command& command) {
  return std::make_unique<NativeSuite>(command);
}

}  // namespace rlbench::suite
