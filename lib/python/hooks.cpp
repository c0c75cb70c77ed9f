#include "lib/python/hooks.hpp"

#include <fmt/format.h>

#include <system_error>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/text.hpp"

namespace rlbench::python {
namespace {

constexpr std::string_view hooks_log = ".rlbench-python/log";

}  // namespace

void add_python_hooks(suite::BuildContext& build, bool watch_reads,
                      const std::filesystem::path& needed_mark) {
  constexpr std::string_view home = "lib/python/worker/";
  const auto folder = build.build_directory / hooks_folder;
  if (folder.string().contains(':')) {
    throw Error(fmt::format("PYTHONPATH cannot hold '{}', for its colon", folder.string()),
                "set RLBENCH_CACHE_DIR to a path without one");
  }
  for (const auto& [path, content] : text::embedded_files()) {
    if (path.starts_with(home)) {
      const auto file = folder / path.substr(home.size());
      files::make_directories(file.parent_path());
      files::write_atomically(file, content);
    }
  }
  auto& environment = build.environment;
  auto& search_path = environment["PYTHONPATH"];
  search_path = folder.string() + (search_path.empty() ? "" : ':' + search_path);
  environment["RLBENCH_CHECKOUT"] = build.checkout.string();
  environment["RLBENCH_WORK_TREE"] = build.work_tree.string();
  environment["RLBENCH_PYTHON_HOOKS"] = folder.string();
  environment["RLBENCH_PYTHON_LOG"] = (build.build_directory / hooks_log).string();
  environment["RLBENCH_PYTHON_NEEDED"] = needed_mark.string();
  environment["RLBENCH_WATCH_READS"] = watch_reads ? "1" : "";
}

PythonLog take_python_log(const std::filesystem::path& build_directory) {
  const auto file = build_directory / hooks_log;
  const auto fields = text::split(files::try_read(file).value_or(""), '\0');
  std::error_code absent;
  std::filesystem::remove(file, absent);
  // A record is a module's name and its file, or a slash and a missed path.
  PythonLog log;
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    if (fields[i] == "/") {
      log.missed_paths.insert(fields[i + 1]);
    } else {
      log.foreign_modules.emplace(fields[i + 1], fields[i]);
    }
  }
  return log;
}

}  // namespace rlbench::python
