#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "lib/init/detect.hpp"
#include "lib/init/python.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

/// A pattern for the XML files in and below the innermost folder that holds all of `files`.
std::string pattern_over(const std::vector<std::string>& files) {
  // They are sorted, so the first and the last differ soonest.
  const std::string start(files.front().begin(),
                          std::ranges::mismatch(files.front(), files.back()).in1);
  std::string pattern;
  for (const char letter : start.substr(0, start.rfind('/') + 1)) {
    pattern += std::string_view("*?[").contains(letter) ? fmt::format("[{}]", letter)
                                                        : std::string(1, letter);
  }
  return pattern + "**/*.xml";
}

}  // namespace

/// The worker tells models from their parts. Beside other suites, they are only assets.
void detect_mujoco(const Files& files, DetectedConfig& detected) {
  std::vector<std::string> models;
  for (const auto& [path, content] : files) {
    if (path.ends_with(".xml") && content.contains("</mujoco>") &&
        (content.contains("<body") || content.contains("<include"))) {
      models.push_back(path);
    }
  }
  if (models.empty()) {
    return;
  }
  const auto pattern = pattern_over(models);
  if (!detected.suites.empty()) {
    detected.ungated.push_back(fmt::format(
        "MJCF models that no benchmark loads. A suite of kind \"mujoco\" with models = [\"{}\"] "
        "would step them.",
        pattern));
    return;
  }
  detected.suites.push_back({.name = "models", .kind = "mujoco", .lists = {{"models", {pattern}}}});
  set_up_python(files, detected);
  if (std::ranges::any_of(std::views::keys(files), is_python_source)) {
    detected.ungated.emplace_back("the project's Python, since MuJoCo alone steps the models.");
  }
}

}  // namespace rlbench::init
