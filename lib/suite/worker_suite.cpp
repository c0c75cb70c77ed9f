#include "lib/suite/worker_suite.hpp"

#include <algorithm>
#include <utility>

#include "lib/process/tasks.hpp"
#include "lib/suite/worker.hpp"

namespace rlbench::suite {
namespace {

class WorkerRunner final : public Runner {
 public:
  WorkerRunner(WorkerProgram program, RunOptions options)
      : program_(std::move(program)),
        options_(std::move(options)),
        worker_(program_.slow_start ? start() : nullptr) {}

  Traits set_up(const model::Benchmark& benchmark) override {
    worker_ = worker_ ? std::move(worker_) : start();
    hello_ = worker_->expect<protocol::Hello>(options_);
    worker_->send(protocol::setup_request(benchmark.fullname, options_));
    ready_ = worker_->expect<protocol::Ready>(options_);
    ready_.traits.slow_start = program_.slow_start;
    return ready_.traits;
  }

  void prepare() override {
    if (ready_.wants_prepare) {
      worker_->send(protocol::prepare_request());
      worker_->expect<protocol::Prepared>(options_);
    }
  }

  void begin(const RoundRequest& request) override {
    worker_->send(protocol::round_request(request));
  }

  std::optional<model::Round> await(process::Clock::time_point deadline) override {
    return worker_->receive<model::Round>(deadline);
  }

  [[nodiscard]] const process::Tree* tree() const override {
    return worker_ ? &worker_->tree() : nullptr;
  }

  void confine(std::span<const int> cores) override {
    for (const auto& task : process::tasks_under(worker_->tree().id())) {
      process::confine(task.thread, cores);
    }
  }

  std::string output() override { return worker_->output(); }

  Finished finish() override {
    model::BenchmarkMetadata metadata;
    if (std::ranges::contains(hello_.capabilities, "finish")) {
      worker_->send(protocol::finish_request());
      metadata = worker_->expect<model::BenchmarkMetadata>(options_, "cleaning up");
    }
    worker_->dismiss();
    return {.metadata = std::move(metadata)};
  }

 private:
  [[nodiscard]] std::unique_ptr<Worker> start() const {
    return std::make_unique<Worker>(program_.command, program_.if_silent);
  }

  WorkerProgram program_;
  RunOptions options_;
  std::unique_ptr<Worker> worker_;
  protocol::Hello hello_;
  protocol::Ready ready_;
};

}  // namespace

protocol::Listing list_benchmarks(const WorkerProgram& program, const RunOptions& options,
                                  void (*check)(const protocol::Hello&,
                                                const devices::Assignment&)) {
  Worker worker(program.command, program.if_silent);
  const auto hello = worker.expect<protocol::Hello>(options);
  if (check != nullptr) {
    check(hello, options.assignment);
  }
  worker.send(protocol::list_request(options));
  auto listing = worker.expect<protocol::Listing>(options);
  worker.dismiss();
  for (auto& benchmark : listing.benchmarks) {
    if (benchmark.stopped && benchmark.stopped->failed) {
      benchmark.stopped->output = worker.output();
    }
  }
  return listing;
}

std::unique_ptr<Runner> worker_runner(WorkerProgram program, const RunOptions& options) {
  program.command.environment.insert_range(options.variables);
  return std::make_unique<WorkerRunner>(std::move(program), options);
}

}  // namespace rlbench::suite
