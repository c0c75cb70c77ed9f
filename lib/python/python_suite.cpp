#include "lib/python/python_suite.hpp"

#include <fmt/format.h>

#include <utility>

#include "lib/runners/worker_suite.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::python {
namespace {

class PythonSuite final : public suite::Suite {
 public:
  explicit PythonSuite(PythonWorker worker) : worker_(std::move(worker)) {}

  bool begin_listing(const suite::RunOptions& options) override {
    early_worker_ = program_for(options).start();
    return true;
  }

  std::vector<model::Benchmark> list(const suite::RunOptions& options) override {
    const auto worker = early_worker_ ? std::move(early_worker_) : program_for(options).start();
    try {
      return runners::list_benchmarks(*worker, options).benchmarks;
    } catch (const suite::Failure& failure) {
      auto message = fmt::format("its {} {}", worker_.name, failure.what());
      for (const auto& line : text::printable_lines(failure.output())) {
        message += "\n  | " + line;
      }
      throw suite::CannotRun(message, hint_for(message), failure.excusable());
    }
  }

  std::unique_ptr<suite::Runner> start(std::span<const model::Benchmark> benchmarks,
                                       const suite::RunOptions& options) override {
    return runners::worker_runner(program_for(options), benchmarks, options);
  }

 private:
  [[nodiscard]] std::string hint_for(const std::string& said) const {
    if (said.contains("No module named 'rlbench_python'")) {
      return "rlbench's plugin is on PYTHONPATH: add to that variable rather than replace it, and "
             "leave out Python's -I and -E";
    }
    const bool missing = said.contains("status 127") || said.contains("No module named") ||
                         said.contains("is not installed");
    return missing ? worker_.if_missing : worker_.otherwise;
  }

  [[nodiscard]] runners::WorkerProgram program_for(const suite::RunOptions& options) const {
    auto command = worker_.command;
    command.environment["RLBENCH_SEED"] = std::to_string(options.seed);
    // torch.cuda.is_available() would otherwise start CUDA, after which no fork can use it.
    command.environment.try_emplace("PYTORCH_NVML_BASED_CUDA_CHECK", "1");
    // The layout of dictionaries and sets biases a process as its addresses do.
    if (command.environment.try_emplace("PYTHONHASHSEED", std::to_string(options.seed)).second) {
      command.environment["RLBENCH_LISTED_HASH_SEED"] = std::to_string(suite::RunOptions().seed);
    }
    return {.command = std::move(command), .if_silent = worker_.if_silent, .is_python = true};
  }

  PythonWorker worker_;
  std::unique_ptr<runners::Worker> early_worker_;
};

}  // namespace

std::unique_ptr<suite::Suite> python_suite(PythonWorker worker) {
  return std::make_unique<PythonSuite>(std::move(worker));
}

std::unique_ptr<suite::Suite> simulator_suite(const config::SuiteConfig& config,
                                              const suite::BuildContext& build,
                                              const std::string& module, const std::string& key) {
  if (!config.own.contains(key)) {
    throw suite::CannotRun(fmt::format("the kind '{}' needs `{}`", config.kind, key),
                           "write its suite in an rlbench.toml");
  }
  std::vector<std::string> arguments{"-m", "rlbench_python." + module};
  arguments.append_range(config.own.find(key)->second);
  return python_suite(
      {.command = suite::with_arguments(build.shell_command(config.run), arguments),
       .name = "Python",
       .if_silent = "`run` must be a Python",
       .if_missing = fmt::format(
           "add the package to `install`, or let `run` be a Python that has {}", config.kind),
       .otherwise = fmt::format(
           "for a {} suite, `run` is the Python to use, such as .venv/bin/python", config.kind)});
}

}  // namespace rlbench::python
