#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "lib/config/pattern.hpp"
#include "lib/init/detect.hpp"
#include "lib/init/python.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;

/// The name under which a file is imported, from its project's folder or its folder of sources.
std::string module_of(const Files& files, const fs::path& file) {
  auto name = file.stem() == "__init__" ? "" : file.stem().string();
  for (auto folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    const auto own = folder.filename().string();
    const bool is_root = own == "src" || own == "lib" || own == "python" ||
                         files.contains(folder / "pyproject.toml") ||
                         files.contains(folder / "setup.py");
    if (is_root && !files.contains(folder / "__init__.py")) {
      break;
    }
    name = name.empty() ? own : fmt::format("{}.{}", own, name);
  }
  return name;
}

/// The modules of one top-level package that call `register`.
struct Registrars {
  /// These do so as they are imported, and the others in a function, a loop or a condition.
  std::set<std::string> certain;
  std::set<std::string> possible;

  /// The modules to import. A function that registers is usually called by the outermost.
  [[nodiscard]] std::set<std::string> chosen() const {
    const auto length = [](const std::string& name) { return name.size(); };
    return certain.empty() ? std::set{std::ranges::min(possible, {}, length)} : certain;
  }
};

bool may_register(const Files& files, const std::string& path, const std::string& content) {
  // A script that registers someone else's environment must not be imported.
  const bool is_importable = files.contains(fs::path(path).replace_filename("__init__.py")) ||
                             content.contains("def step(");
  return is_python_source(path) && content.contains("register(") && is_importable &&
         (content.contains("import gymnasium") || content.contains("from gymnasium"));
}

}  // namespace

void detect_gymnasium(const Files& files, DetectedConfig& detected) {
  const config::Pattern call(
      R"(^(\s*)(?:gym(?:nasium)?\.(?:envs\.(?:registration\.)?)?)?register\()", "rlbench");
  std::map<std::string, Registrars> packages;
  DetectedSuite suite{.name = "envs", .kind = "gymnasium"};
  for (const auto& [path, content] : files) {
    if (!may_register(files, path, content)) {
      continue;
    }
    const auto module = module_of(files, path);
    for (const auto& line : text::split(content, '\n')) {
      const auto found = line.contains("register(") ? call.captures_in(line) : std::nullopt;
      if (found && !module.empty()) {
        auto& package = packages[module.substr(0, module.find('.'))];
        (found->value.empty() ? package.certain : package.possible).insert(module);
        suite.benchmarks.push_back(path);
      }
    }
  }
  if (packages.empty()) {
    return;
  }
  for (const auto& [name, modules] : packages) {
    for (const auto& module : modules.chosen()) {
      suite.lists["envs"].push_back(module + ":*");
    }
  }
  // The files say which projects to install. They are no benchmarks, for one side to lend another.
  add_python_needs(files, {"gymnasium"}, suite, detected);
  suite.benchmarks.clear();
  detected.suites.push_back(std::move(suite));
  detected.ungated.emplace_back(
      "code that no environment runs in make, reset or step. Vector environments and rendering "
      "need --all, and an environment that lacks a package is skipped until `install` names it.");
  detected.notes.emplace_back(
      "To fail when an environment behaves otherwise, add --fail-on regression,changed.");
}

}  // namespace rlbench::init
