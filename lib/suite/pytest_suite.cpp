#include "lib/suite/pytest_suite.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <string_view>
#include <system_error>
#include <utility>

#include "lib/files/files.hpp"
#include "lib/progress/printable.hpp"
#include "lib/suite/protocol.hpp"
#include "lib/suite/pytest_command.hpp"
#include "lib/suite/worker_runner.hpp"

namespace rlbench::suite {
namespace {

namespace fs = std::filesystem;

constexpr const char* if_silent = "`run` must start pytest, and a test must not end its process";

struct PluginFile {
  std::string_view path;
  std::string_view text;
};

constexpr std::array plugin_files{
#include "pytest_plugin.inc"
};

/// In a folder named after its content, since other versions of rlbench may share the build.
fs::path write_plugin(const fs::path& build_directory) {
  std::string all;
  for (const auto& file : plugin_files) {
    all += file.text;
  }
  auto folder = build_directory / fmt::format(".rlbench-{:016x}", std::hash<std::string>{}(all));
  for (const auto& [path, text] : plugin_files) {
    if (const auto file = folder / path; files::try_read(file) != text) {
      files::make_directories(file.parent_path());
      files::write_atomically(file, text);
    }
  }
  return folder;
}

/// Where the user's environment and editable install are, even if the revisions come from a mirror.
fs::path current_work_tree() {
  for (auto folder = fs::current_path(); folder != folder.parent_path();
       folder = folder.parent_path()) {
    if (std::error_code unreadable; fs::exists(folder / ".git", unreadable)) {
      return folder;
    }
  }
  return fs::current_path();
}

std::string hint_for(const Failure& failure) {
  const auto said = failure.what() + failure.output();
  if (said.contains("No module named 'rlbench_pytest'")) {
    return "rlbench's plugin is on PYTHONPATH: add to that variable rather than replace it, and "
           "leave out Python's -I and -E";
  }
  if (said.contains("connection was closed")) {
    return "start pytest from `run` itself, not through a launcher that closes descriptors";
  }
  if (said.contains("status 127") || said.contains("No module named pytest") ||
      said.contains("pytest-benchmark is not installed")) {
    return "activate an environment that has pytest and pytest-benchmark, or name its program in "
           "`run`, as in .venv/bin/pytest";
  }
  return "`run` must be a pytest command that works in a fresh checkout, which lacks the files "
         "that git ignores; `build` can make those";
}

class PytestSuite final : public Suite {
 public:
  explicit PytestSuite(process::Command command) : command_(std::move(command)) {}

  [[nodiscard]] std::vector<Benchmark> list(const Conditions& conditions) const override {
    try {
      Worker worker(command_for(conditions), if_silent);
      worker.expect<protocol::Hello>(conditions);
      worker.send(protocol::list_request(conditions));
      auto listing = worker.expect<protocol::Listing>(conditions);
      worker.dismiss();
      return std::move(listing.benchmarks);
    } catch (const Failure& failure) {
      auto message = fmt::format("its pytest command {}", failure.what());
      for (const auto& line : progress::printable_lines(failure.output())) {
        message += "\n  | " + line;
      }
      throw Unfit(message, hint_for(failure));
    }
  }

  [[nodiscard]] std::unique_ptr<Runner> start(const Benchmark& benchmark,
                                              const Conditions& conditions) const override {
    return launch(benchmark, conditions)();
  }

  /// pytest imports and collects on its own, and then waits to be told to set the test up.
  [[nodiscard]] Launch launch(const Benchmark& benchmark,
                              const Conditions& conditions) const override {
    if (const auto& reason = benchmark.skipped) {
      return [text = *reason]() -> std::unique_ptr<Runner> { throw Skipped(text); };
    }
    auto command = command_for(conditions);
    command.environment["RLBENCH_PYTEST_BENCHMARK"] = benchmark.fullname;
    return [&, worker = std::make_unique<Worker>(command, if_silent)]() mutable {
      return set_up(std::move(worker), benchmark, conditions, true);
    };
  }

 private:
  [[nodiscard]] process::Command command_for(const Conditions& conditions) const {
    auto command = command_;
    command.environment["RLBENCH_SEED"] = std::to_string(conditions.seed);
    // The layout of dictionaries and sets biases a process as its addresses do.
    command.environment.try_emplace("PYTHONHASHSEED", std::to_string(conditions.seed));
    return command;
  }

  process::Command command_;
};

}  // namespace

std::unique_ptr<Suite> pytest_suite(const SuiteConfig& config, const fs::path& checkout,
                                    const process::Environment& environment) {
  const PytestPlaces places{.checkout = checkout,
                            .work_tree = current_work_tree(),
                            .plugin = write_plugin(environment.at("RLBENCH_BUILD_DIR"))};
  return std::make_unique<PytestSuite>(pytest_command(config, places, environment));
}

}  // namespace rlbench::suite
