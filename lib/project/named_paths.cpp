#include "lib/project/named_paths.hpp"

#include <filesystem>

#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::project {

std::vector<std::string> named_paths(const config::SuiteConfig& suite) {
  std::vector<std::string> paths;
  for (const auto& script : {suite.install, suite.build, suite.own_text("prepare"), suite.run}) {
    std::filesystem::path folder;
    for (const auto& words : text::shell_commands(script)) {
      for (const auto& word : words) {
        // As in --config=bench.toml, bench/test_a.py::test_b and ./bench/... for Go.
        auto path = word.value.substr(0, word.value.find("::"));
        path = text::replaced(path.substr(path.find('=') + 1), "/...", "");
        paths.push_back(text::trimmed((folder / path).lexically_normal().string(), "/"));
      }
      if (words.size() == 2 && words[0].value == "cd") {
        folder /= words[1].value;
      }
    }
  }
  std::erase(paths, "");
  return paths;
}

}  // namespace rlbench::project
