// kind = "pytest": the tests that use pytest-benchmark's fixture. The plugin in
// lib/suite/python/ makes the user's pytest a worker.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <system_error>
#include <utility>

#include "lib/suite/kinds/pytest_command.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/suite/worker_suite.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::suite {
namespace {

namespace fs = std::filesystem;

// Shell wrappers such as xvfb-run use the low descriptors themselves.
constexpr int high_descriptor = 9;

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

  std::vector<model::Benchmark> list(const RunOptions& options) override {
    try {
      return list_benchmarks(program_for(options), options).benchmarks;
    } catch (const Failure& failure) {
      auto message = fmt::format("its pytest command {}", failure.what());
      for (const auto& line : text::printable_lines(failure.output())) {
        message += "\n  | " + line;
      }
      throw CannotRun(message, hint_for(failure));
    }
  }

  std::unique_ptr<Runner> start(std::span<const model::Benchmark> benchmarks,
                                const RunOptions& options) override {
    return worker_runner(program_for(options), benchmarks, options);
  }

 private:
  [[nodiscard]] WorkerProgram program_for(const RunOptions& options) const {
    auto command = command_;
    command.environment["RLBENCH_SEED"] = std::to_string(options.seed);
    // The layout of dictionaries and sets biases a process as its addresses do.
    if (command.environment.try_emplace("PYTHONHASHSEED", std::to_string(options.seed)).second) {
      command.environment["RLBENCH_PYTEST_LISTED_HASH_SEED"] = std::to_string(RunOptions().seed);
    }
    return {.command = std::move(command),
            .if_silent = "`run` must start pytest, and a test must not end its process",
            .slow_start = true};
  }

  process::Command command_;
};

std::unique_ptr<Suite> open_pytest(const config::SuiteConfig& config, const BuildContext& build) {
  const auto& work_tree = build.work_tree;
  auto command = build.shell_command(
      fmt::format("exec {0}>&{1} {1}>&-; RLBENCH_PROTOCOL_FD={0}; {2}", high_descriptor,
                  process::channel_number,
                  adapt_script(config.run, {.checkout = build.checkout, .work_tree = work_tree})));
  auto& environment = command.environment;
  const auto prepend = [&](const char* name, const std::string& value, char separator) {
    auto& list = environment[name];
    list = list.empty() ? value : value + separator + list;
  };

  prepend("PYTEST_PLUGINS", "rlbench_pytest.plugin", ',');
  // The user may not have activated the project's environment.
  for (const auto& bin : {work_tree / ".venv/bin", work_tree / "venv/bin"}) {
    if (std::error_code unreadable; !config.environment && fs::exists(bin / "pytest", unreadable) &&
                                    process::find_program("pytest", environment).empty()) {
      prepend("PATH", bin.string(), ':');
    }
  }
  return std::make_unique<PytestSuite>(std::move(command));
}

bool in_name(char letter) { return text::is_plain({&letter, 1}, "_"); }

/// `signature` starts at the opening bracket.
bool takes_fixture(std::string_view signature) {
  constexpr std::string_view fixture = "benchmark";
  int depth = 0;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    depth += static_cast<int>(signature[i] == '(') - static_cast<int>(signature[i] == ')');
    if (depth == 0) {
      return false;
    }
    if (const auto rest = signature.substr(i + 1);
        !in_name(signature[i]) && rest.starts_with(fixture) && rest.size() > fixture.size() &&
        !in_name(rest[fixture.size()])) {
      return true;
    }
  }
  return false;
}

bool has_benchmark(std::string_view source) {
  constexpr std::string_view start = "def test";
  for (auto at = source.find(start); at != std::string_view::npos;
       at = source.find(start, at + 1)) {
    if (takes_fixture(source.substr(std::min(source.find('(', at), source.size())))) {
      return true;
    }
  }
  return false;
}

/// Whether pytest finds it in a folder, by default.
bool is_collected(const fs::path& file) {
  const auto name = file.filename().string();
  return name.starts_with("test_") || name.ends_with("_test.py");
}

/// So that no program takes it for an option, or for a file of arguments.
std::string as_argument(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

std::vector<std::string> pip_install(const Files& files, const std::vector<std::string>& folders) {
  std::vector<std::string> words{"python3", "-m", "pip", "install", "pytest", "pytest-benchmark"};
  std::vector<std::string> lists{"requirements.txt"};
  for (const auto& folder : folders) {
    lists.push_back(folder + "/requirements.txt");
  }
  for (const auto& list : lists) {
    if (files.contains(list)) {
      words.insert(words.end(), {"-r", as_argument(list)});
    }
  }
  const auto settings = files.find("pyproject.toml");
  if (files.contains("setup.py") ||
      (settings != files.end() &&
       (settings->second.contains("[project]") || settings->second.contains("[build-system]")))) {
    words.insert(words.end(), {"-e", "."});
  }
  return words;
}

void detect_pytest(const Files& files, DetectedConfig& detected) {
  std::vector<std::string> found;
  for (const auto& [path, content] : files) {
    if (path.ends_with(".py") && has_benchmark(content)) {
      found.push_back(path);
    }
  }
  if (found.empty()) {
    return;
  }
  const auto folders = benchmark_folders_of(found);
  std::string run = "pytest";
  for (const auto& path : std::ranges::all_of(found, is_collected) ? folders : found) {
    run += ' ' + text::shell_word(as_argument(path));
  }
  detected.suites.push_back(
      {.name = "pytest", .kind = "pytest", .run = run, .benchmarks = folders});
  detected.python = true;
  detected.installs.push_back(pip_install(files, folders));
  detected.notes.emplace_back(
      "The suite 'pytest' runs the pytest on PATH, which needs pytest-benchmark and your "
      "dependencies. If the project has to be compiled, give the suite a `build`.");
}

}  // namespace

const Kind pytest_kind{.name = "pytest",
                       .open = open_pytest,
                       .benchmark_paths = pytest_paths,
                       .detect = detect_pytest};

}  // namespace rlbench::suite
