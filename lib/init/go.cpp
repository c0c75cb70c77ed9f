#include <filesystem>

#include "lib/init/detect.hpp"
#include "lib/text/shell.hpp"

namespace rlbench::init {

void detect_go(const Files& files, DetectedConfig& detected) {
  std::map<std::filesystem::path, std::vector<std::string>> by_module;
  for (const auto& [path, content] : files) {
    if (path.ends_with("_test.go") && content.contains("func Benchmark")) {
      auto module = std::filesystem::path(path).parent_path();
      while (!module.empty() && !files.contains(module / "go.mod")) {
        module = module.parent_path();
      }
      by_module[module].push_back(path);
    }
  }
  for (const auto& [module, sources] : by_module) {
    if (!files.contains(module / "go.mod")) {
      continue;
    }
    const auto enter =
        module.empty() ? "" : "cd " + text::shell_word("./" + module.string()) + " && ";
    detected.suites.push_back({.name = module.empty() ? "go" : module.string(),
                               .kind = "go",
                               .run = enter + "go test ./...",
                               .benchmarks = benchmark_folders_of(sources)});
    // setup-go forbids Go to fetch a newer toolchain, and only the latest suits every module.
    detected.toolchains["actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0"] =
        "go-version: stable";
  }
}

}  // namespace rlbench::init
