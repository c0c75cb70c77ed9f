#include "lib/suite/worker_suite.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "lib/files/files.hpp"
#include "lib/process/tasks.hpp"
#include "lib/suite/worker.hpp"

namespace rlbench::suite {
namespace {

/// The cores that a worker's threads had before they were confined.
class EarlierCores {
 public:
  explicit EarlierCores(std::span<const process::Task> tasks) {
    for (const auto& task : tasks) {
      all_.insert_range(by_thread_[task.thread] = process::allowed_cores(task.thread));
    }
  }

  void restore(std::span<const process::Task> tasks) const {
    const std::vector all(std::from_range, all_);
    for (const auto& task : tasks) {
      const auto own = by_thread_.find(task.thread);
      process::confine(task.thread, own == by_thread_.end() ? all : own->second);
    }
  }

 private:
  std::map<pid_t, std::vector<int>> by_thread_;
  std::set<int> all_;
};

class WorkerRunner final : public Runner {
 public:
  WorkerRunner(WorkerProgram program, std::span<const model::Benchmark> benchmarks,
               RunOptions options)
      : program_(std::move(program)),
        benchmarks_(std::from_range, benchmarks),
        options_(std::move(options)) {
    if (program_.slow_start) {
      const auto file = folder_.emplace().path() / "benchmarks.json";
      files::write_atomically(file, protocol::benchmarks_file(benchmarks));
      program_.command.environment["RLBENCH_BENCHMARKS_FILE"] = file.string();
    }
    if (program_.slow_start || benchmarks.size() > 1) {
      worker_ = start();
    }
  }

  void await_start() override {
    worker_ = worker_ ? std::move(worker_) : start();
    if (!hello_) {
      hello_ = worker_->expect<protocol::Hello>(options_);
    }
  }

  void begin_set_up() override {
    await_start();
    if (!std::exchange(setting_up_, true)) {
      worker_->send(protocol::setup_request(benchmarks_.at(begun_++).fullname, options_));
    }
  }

  Traits set_up() override {
    begin_set_up();
    setting_up_ = false;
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
    const auto tasks = process::tasks_under(worker_->tree().id());
    earlier_cores_.emplace(tasks);
    for (const auto& task : tasks) {
      process::confine(task.thread, cores);
    }
  }

  std::string output() override { return worker_->output(); }

  Finished finish() override {
    if (const auto earlier = std::exchange(earlier_cores_, {})) {
      earlier->restore(process::tasks_under(worker_->tree().id()));
    }
    Finished finished;
    if (has_more() || (hello_ && hello_->has("finish"))) {
      finished.metadata = ask_to_finish();
    }
    if (!has_more()) {
      worker_->hang_up();
    }
    return finished;
  }

  void dismiss() override {
    if (has_more()) {
      ask_to_finish();
    }
    worker_->dismiss();
  }

 private:
  [[nodiscard]] bool has_more() const { return begun_ < benchmarks_.size(); }

  model::BenchmarkMetadata ask_to_finish() {
    worker_->send(protocol::finish_request());
    return worker_->expect<model::BenchmarkMetadata>(options_, "cleaning up");
  }
  [[nodiscard]] std::unique_ptr<Worker> start() const {
    return std::make_unique<Worker>(program_.command, program_.if_silent, program_.connects);
  }

  WorkerProgram program_;
  std::vector<model::Benchmark> benchmarks_;
  RunOptions options_;
  std::optional<files::TemporaryDirectory> folder_;
  std::unique_ptr<Worker> worker_;
  std::optional<protocol::Hello> hello_;
  std::size_t begun_ = 0;
  bool setting_up_ = false;
  protocol::Ready ready_;
  std::optional<EarlierCores> earlier_cores_;
};

}  // namespace

protocol::Listing list_benchmarks(const WorkerProgram& program, const RunOptions& options,
                                  void (*check)(const protocol::Hello&,
                                                const devices::Assignment&)) {
  Worker worker(program.command, program.if_silent, program.connects);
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
    benchmark.shared_set_up =
        hello.has("several") ? std::optional(benchmark.shared_set_up.value_or("")) : std::nullopt;
  }
  return listing;
}

std::unique_ptr<Runner> worker_runner(WorkerProgram program,
                                      std::span<const model::Benchmark> benchmarks,
                                      const RunOptions& options) {
  program.command.environment.insert_range(options.variables);
  return std::make_unique<WorkerRunner>(std::move(program), benchmarks, options);
}

}  // namespace rlbench::suite
