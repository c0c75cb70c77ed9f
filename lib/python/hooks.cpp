#include "lib/python/hooks.hpp"

#include <fmt/format.h>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/text/embedded.hpp"

namespace rlbench::python {

void add_python_hooks(suite::BuildContext& build, const std::filesystem::path& needed_mark) {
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
  environment["RLBENCH_PYTHON_NEEDED"] = needed_mark.string();
}

}  // namespace rlbench::python
