#include <filesystem>
#include <set>

#include "lib/config/pattern.hpp"
#include "lib/init/detect.hpp"
#include "lib/init/python.hpp"

namespace rlbench::init {

/// The models are the files that no other includes. Beside other suites they are only assets.
void detect_mujoco(const Files& files, DetectedConfig& detected) {
  const config::Pattern include(R"(<include\s+file\s*=\s*["']([^"']+))", "rlbench");
  std::vector<std::string> models;
  std::set<std::string> included;
  for (const auto& [path, content] : files) {
    if (!path.ends_with(".xml") || !content.contains("</mujoco>")) {
      continue;
    }
    if (content.contains("<body") || content.contains("<include")) {
      models.push_back(path);
    }
    for (auto at = content.find("<include"); at != std::string::npos;
         at = content.find("<include", at + 1)) {
      const auto found = include.captures_in(content.substr(at, content.find('>', at) - at));
      included.insert(
          (std::filesystem::path(path).parent_path() / found.value_or(config::Captures()).value)
              .lexically_normal());
    }
  }
  std::erase_if(models, [&](const auto& model) { return included.contains(model); });
  if (!models.empty() && detected.suites.empty()) {
    detected.suites.push_back({.name = "models", .kind = "mujoco", .lists = {{"models", models}}});
    set_up_python(files, detected);
  }
}

}  // namespace rlbench::init
