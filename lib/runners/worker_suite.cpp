#include "lib/runners/worker_suite.hpp"

#include <optional>
#include <utility>

#include "lib/files/files.hpp"
#include "lib/process/tasks.hpp"
#include "lib/runners/forks.hpp"

namespace rlbench::runners {
namespace {

class WorkerRunner final : public suite::Runner {
 public:
  WorkerRunner(WorkerProgram program, std::span<const model::Benchmark> benchmarks,
               suite::RunOptions options)
      : benchmarks_(std::from_range, benchmarks), options_(std::move(options)) {
    if (program.is_python) {
      const auto file = folder_.emplace().path() / "benchmarks.json";
      files::write_atomically(file, protocol::benchmarks_file(benchmarks));
      program.command.environment["RLBENCH_BENCHMARKS_FILE"] = file.string();
    }
    worker_ = program.start();
  }

  void await_start() override {
    if (!hello_) {
      hello_ = worker_->expect<protocol::Hello>(options_);
      options_.forks = options_.forks && hello_->has("fork");
      if (options_.forks) {
        forking_.emplace(worker_->tree().id());
      }
    }
  }

  void begin_set_up(std::size_t position) override {
    await_start();
    setting_up_ = true;
    worker_->send(protocol::setup_request(benchmarks_.at(position).fullname, options_));
  }

  suite::Traits set_up() override {
    if (!setting_up_) {
      begin_set_up(0);
    }
    setting_up_ = false;
    ready_ = worker_->expect<protocol::Ready>(options_);
    ready_.traits.fork = forking_ ? forking_->take_over(ready_.traits.fork) : suite::Fork();
    return ready_.traits;
  }

  void prepare() override {
    if (ready_.wants_prepare) {
      worker_->send(protocol::prepare_request());
      worker_->expect<protocol::Prepared>(options_);
    }
  }

  void begin(const suite::RoundRequest& request) override {
    worker_->send(protocol::round_request(request));
  }

  std::optional<model::Round> await(process::Clock::time_point deadline) override {
    return worker_->receive<model::Round>(deadline);
  }

  [[nodiscard]] const process::Tree* tree() const override { return &worker_->tree(); }

  void confine(std::span<const int> cores) override {
    const pid_t fork = ready_.traits.fork.process;
    for (const auto& task : process::tasks_under(fork != 0 ? fork : worker_->tree().id())) {
      process::confine(task.thread, cores);
    }
  }

  std::string output() override { return worker_->output(); }

  void begin_finish() override {
    if (!finishing_ && (forking_ || (hello_ && hello_->has("finish")))) {
      finishing_ = true;
      worker_->send(protocol::finish_request());
    }
  }

  suite::Finished finish() override {
    begin_finish();
    suite::Finished finished;
    if (std::exchange(finishing_, false)) {
      finished.metadata = worker_->expect<model::BenchmarkMetadata>(options_, "cleaning up");
    }
    if (!forking_) {
      worker_->hang_up();
    }
    return finished;
  }

  void dismiss() override {
    if (forking_) {
      finish();
    }
    worker_->dismiss();
  }

 private:
  std::vector<model::Benchmark> benchmarks_;
  suite::RunOptions options_;
  std::optional<files::TemporaryDirectory> folder_;
  std::unique_ptr<Worker> worker_;
  std::optional<protocol::Hello> hello_;
  std::optional<ForkingWorker> forking_;
  bool setting_up_ = false;
  bool finishing_ = false;
  protocol::Ready ready_;
};

}  // namespace

std::unique_ptr<Worker> WorkerProgram::start() const {
  return std::make_unique<Worker>(command, if_silent, is_python);
}

protocol::Listing list_benchmarks(Worker& worker, const suite::RunOptions& options,
                                  void (*check)(const protocol::Hello&,
                                                const devices::Assignment&)) {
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
    benchmark.forks = hello.has("fork");
  }
  return listing;
}

std::unique_ptr<suite::Runner> worker_runner(WorkerProgram program,
                                             std::span<const model::Benchmark> benchmarks,
                                             const suite::RunOptions& options) {
  program.command.environment.insert_range(options.variables);
  program.command.layout_seed = options.seed;
  program.command.log = options.log;
  return std::make_unique<WorkerRunner>(std::move(program), benchmarks, options);
}

}  // namespace rlbench::runners
