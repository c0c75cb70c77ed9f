// kind = "pytest": the benchmarks of pytest-benchmark and pytest-codspeed. The plugin in
// lib/suite/python/ makes the user's pytest a worker.

#include <algorithm>
#include <functional>
#include <string_view>
#include <system_error>
#include <utility>

#include "lib/suite/detection/python.hpp"
#include "lib/suite/kinds/pytest_command.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/suite/python_suite.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::suite {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<Suite> open_pytest(const config::SuiteConfig& config, const BuildContext& build) {
  const auto& work_tree = build.work_tree;
  auto command = build.shell_command(
      adapt_script(config.run, {.checkout = build.checkout, .work_tree = work_tree}));
  auto& environment = command.environment;
  const auto prepend = [&](const char* name, const std::string& value, char separator) {
    auto& list = environment[name];
    list = list.empty() ? value : value + separator + list;
  };

  prepend("PYTEST_PLUGINS", "rlbench_python.plugin", ',');
  // tox gives its commands only the variables that it is told to.
  prepend("TOX_OVERRIDE", "testenv.pass_env+=PYTHONPATH,PYTEST_PLUGINS,RLBENCH_*", ';');
  // The user may not have activated the project's environment.
  for (const auto& bin : {work_tree / ".venv/bin", work_tree / "venv/bin"}) {
    if (std::error_code unreadable; !config.environment && fs::exists(bin / "pytest", unreadable) &&
                                    process::find_program("pytest", environment).empty()) {
      prepend("PATH", bin.string(), ':');
    }
  }
  return python_suite(
      {.command = std::move(command),
       .name = "pytest command",
       .if_silent = "`run` must start pytest, with PYTEST_PLUGINS and the RLBENCH_ variables, and "
                    "a test must not end its process",
       .if_missing = "activate an environment that has pytest and pytest-benchmark or "
                     "pytest-codspeed, or name them in the suite's `install`",
       .otherwise = "`run` must be a pytest command that works in a fresh checkout, which lacks "
                    "the files that git ignores; `build` can make those"});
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

bool has_codspeed_mark(std::string_view source) {
  return source.contains("codspeed_benchmark") ||
         (source.contains("mark.benchmark") && !has_benchmark(source));
}

/// The plugins that the project's benchmarks are written for.
std::vector<std::string> plugins_of(const Files& files, const std::vector<std::string>& found) {
  const auto mentions = [&](std::string_view word) {
    return std::ranges::any_of(files, [&](const auto& file) { return file.second.contains(word); });
  };
  const bool codspeed = mentions("codspeed") || std::ranges::any_of(found, [&](const auto& path) {
                          return has_codspeed_mark(files.at(path));
                        });
  std::vector<std::string> packages{"pytest"};
  if (!codspeed || mentions("pytest-benchmark")) {
    packages.emplace_back("pytest-benchmark");
  }
  if (codspeed) {
    packages.emplace_back("pytest-codspeed");
  }
  return packages;
}

void detect_pytest(const Files& files, DetectedConfig& detected) {
  std::vector<std::string> found;
  for (const auto& [path, content] : files) {
    if (path.ends_with(".py") &&
        (has_benchmark(content) || (is_collected(path) && has_codspeed_mark(content)))) {
      found.push_back(path);
    }
  }
  if (found.empty()) {
    return;
  }
  // Tests elsewhere that time something may also do what no benchmark run should.
  if (std::ranges::any_of(found, is_in_benchmark_folder)) {
    std::erase_if(found, std::not_fn(is_in_benchmark_folder));
  }
  const auto folders = benchmark_folders_of(found);
  std::string run = "pytest";
  for (const auto& path : std::ranges::all_of(found, is_collected) ? folders : found) {
    run += ' ' + text::shell_word(as_argument(path));
  }
  DetectedSuite suite{.name = "pytest", .kind = "pytest", .run = run, .benchmarks = folders};
  add_python_needs(files, plugins_of(files, found), suite, detected);
  detected.suites.push_back(std::move(suite));
}

}  // namespace

const Kind pytest_kind{.name = "pytest",
                       .open = open_pytest,
                       .benchmark_paths = pytest_paths,
                       .detect = detect_pytest};

}  // namespace rlbench::suite
