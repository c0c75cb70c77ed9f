#include "lib/suite/pytest_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/process/tree.hpp"

namespace rlbench::suite {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view word_ends = " \t\n;&|()=:";
// Shell wrappers such as xvfb-run use the low descriptors themselves.
constexpr int high_descriptor = 9;

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

bool is_python_environment(const fs::path& folder) {
  return is_there(folder / "pyvenv.cfg") || is_there(folder / "conda-meta");
}

std::string adapt_word(std::string_view word, const PytestPlaces& places) {
  const bool quoted = word.starts_with('"');
  auto path = word.substr(quoted ? 1 : 0);
  // After a `cd`, the way back up leads to the root.
  while (path.starts_with("./") || path.starts_with("../")) {
    path.remove_prefix(path.find('/') + 1);
  }
  const auto bin = path.find("/bin");
  const fs::path folder = path.substr(0, bin);
  if (bin == std::string_view::npos || folder.empty() || folder.is_absolute() ||
      !is_python_environment(places.work_tree / folder) ||
      is_python_environment(places.checkout / folder)) {
    return std::string(word);
  }
  return fmt::format("\"$RLBENCH_WORK_TREE{}/{}", quoted ? "" : "\"", path);
}

void prepend(process::Environment& environment, const std::string& name, const std::string& value,
             char separator) {
  auto& list = environment[name];
  list = list.empty() ? value : value + separator + list;
}

/// For a shell in which the user has not activated the project's environment.
void find_pytest(const fs::path& work_tree, process::Environment& environment) {
  for (const char* name : {".venv", "venv"}) {
    const auto bin = work_tree / name / "bin";
    if (process::find_program("pytest", environment).empty() && is_there(bin / "pytest")) {
      prepend(environment, "PATH", bin.string(), ':');
    }
  }
}

}  // namespace

std::string adapt_script(std::string_view run, const PytestPlaces& places) {
  std::string script;
  while (!run.empty()) {
    const auto length = std::min(run.find_first_of(word_ends), run.size());
    const auto word = run.substr(0, length);
    const auto end = run.substr(length, 1);
    script += adapt_word(word, places);
    script += end;
    if (word == "PYTHONPATH" && end == "=") {
      script += "\"$RLBENCH_PYTEST_PLUGIN\":";
    }
    run.remove_prefix(length + end.size());
  }
  return script;
}

process::Command pytest_command(const SuiteConfig& config, const PytestPlaces& places,
                                process::Environment environment) {
  if (places.plugin.string().contains(':')) {
    throw Error(fmt::format("PYTHONPATH cannot hold '{}', for its colon", places.plugin.string()),
                "set RLBENCH_CACHE_DIR to a path without one");
  }
  environment["RLBENCH_CHECKOUT"] = places.checkout.string();
  environment["RLBENCH_WORK_TREE"] = places.work_tree.string();
  environment["RLBENCH_PYTEST_PLUGIN"] = places.plugin.string();
  prepend(environment, "PYTHONPATH", places.plugin.string(), ':');
  prepend(environment, "PYTEST_PLUGINS", "rlbench_pytest.plugin", ',');
  if (!config.environment) {
    find_pytest(places.work_tree, environment);
  }
  return {.arguments = {"sh", "-c",
                        fmt::format("exec {0}>&{1} {1}>&-; RLBENCH_PROTOCOL_FD={0}; {2}",
                                    high_descriptor, process::channel_number,
                                    adapt_script(config.run, places))},
          .directory = places.checkout,
          .environment = std::move(environment)};
}

}  // namespace rlbench::suite
