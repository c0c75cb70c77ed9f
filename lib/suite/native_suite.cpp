#include "lib/suite/native_suite.hpp"

#include <algorithm>
#include <utility>

#include "lib/process/tasks.hpp"
#include "lib/suite/protocol.hpp"
#include "lib/suite/worker.hpp"

namespace rlbench::suite {
namespace {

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

class NativeRunner final : public Runner {
 public:
  NativeRunner(const process::Command& command, const Benchmark& benchmark, Conditions conditions)
      : conditions_(std::move(conditions)), worker_(command) {
    worker_.expect<protocol::Hello>(conditions_);
    worker_.send(protocol::setup_request(benchmark.fullname, conditions_));
    ready_ = worker_.expect<protocol::Ready>(conditions_);
  }

  [[nodiscard]] Traits traits() const override { return ready_.traits; }

  void prepare() override {
    if (ready_.wants_prepare) {
      worker_.send(protocol::prepare_request());
      worker_.expect<protocol::Prepared>(conditions_);
    }
  }

  void begin(std::int64_t iterations, bool want_digest) override {
    worker_.send(protocol::round_request(iterations, want_digest));
  }

  std::optional<Round> await(process::Clock::time_point deadline) override {
    return worker_.receive<Round>(deadline);
  }

  [[nodiscard]] const process::Tree* tree() const override { return &worker_.tree(); }

  void confine(std::span<const int> cores) override {
    for (const auto& task : process::tasks_under(worker_.tree().id())) {
      process::confine(task.thread, cores);
    }
  }

  std::string output() override { return worker_.output(); }
  std::int64_t finish() override { return worker_.dismiss().peak_bytes; }

 private:
  Conditions conditions_;
  Worker worker_;
  protocol::Ready ready_;
};

class NativeSuite final : public Suite {
 public:
  explicit NativeSuite(process::Command command) : command_(std::move(command)) {}

  [[nodiscard]] std::vector<Benchmark> list(const Conditions& conditions) const override {
    Worker worker(command_);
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
    return std::make_unique<NativeRunner>(command_, benchmark, conditions);
  }

 private:
  process::Command command_;
};

}  // namespace

std::unique_ptr<Suite> native_suite(const process::Command& command) {
  return std::make_unique<NativeSuite>(command);
}

}  // namespace rlbench::suite
