#include "lib/suite/worker_runner.hpp"

#include <algorithm>
#include <utility>

#include "lib/process/tasks.hpp"
#include "lib/suite/protocol.hpp"

namespace rlbench::suite {
namespace {

class WorkerRunner final : public Runner {
 public:
  WorkerRunner(std::unique_ptr<Worker> worker, const Benchmark& benchmark, Conditions conditions,
               bool slow_start)
      : conditions_(std::move(conditions)),
        worker_(std::move(worker)),
        hello_(worker_->expect<protocol::Hello>(conditions_)) {
    worker_->send(protocol::setup_request(benchmark.fullname, conditions_));
    ready_ = worker_->expect<protocol::Ready>(conditions_);
    ready_.traits.slow_start = slow_start;
  }

  [[nodiscard]] Traits traits() const override { return ready_.traits; }

  void prepare() override {
    if (ready_.wants_prepare) {
      worker_->send(protocol::prepare_request());
      worker_->expect<protocol::Prepared>(conditions_);
    }
  }

  void expect_slicing() override { sliced_ = true; }

  void begin(std::int64_t iterations, bool want_digest) override {
    worker_->send(protocol::round_request(iterations, want_digest, sliced_));
  }

  std::optional<Round> await(process::Clock::time_point deadline) override {
    return worker_->receive<Round>(deadline);
  }

  [[nodiscard]] const process::Tree* tree() const override { return &worker_->tree(); }

  void confine(std::span<const int> cores) override {
    for (const auto& task : process::tasks_under(worker_->tree().id())) {
      process::confine(task.thread, cores);
    }
  }

  std::string output() override { return worker_->output(); }

  std::int64_t finish() override {
    if (std::ranges::contains(hello_.capabilities, "finish")) {
      worker_->send(protocol::finish_request());
      findings_ = worker_->expect<Findings>(conditions_, "cleaning up");
    }
    return worker_->dismiss().peak_bytes;
  }

  [[nodiscard]] Findings findings() const override { return findings_; }

 private:
  Conditions conditions_;
  std::unique_ptr<Worker> worker_;
  protocol::Hello hello_;
  protocol::Ready ready_;
  bool sliced_ = false;
  Findings findings_;
};

}  // namespace

std::unique_ptr<Runner> set_up(std::unique_ptr<Worker> worker, const Benchmark& benchmark,
                               const Conditions& conditions, bool slow_start) {
  return std::make_unique<WorkerRunner>(std::move(worker), benchmark, conditions, slow_start);
}

}  // namespace rlbench::suite
