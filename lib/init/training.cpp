#include <fmt/format.h>

#include <algorithm>

#include "lib/config/pattern.hpp"
#include "lib/init/detect.hpp"
#include "lib/init/python.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

struct Script {
  std::string path;
  /// The pattern for the figure that it prints.
  std::string rate;
};

std::optional<std::string> rate_printed_by(const std::string& source) {
  constexpr std::string_view label = "SPS|sps|[Ss]teps/s(?:ec)?|[Ss]teps per second";
  // In a quoted text, either a value is formatted in before the label, or one follows it.
  static const config::Pattern after(fmt::format(R"(\}} ?({})\b)", label), "rlbench");
  static const config::Pattern before(fmt::format(R"(["'][^"']*?\b((?:{})[:=]?) *["'{{%])", label),
                                      "rlbench");
  for (const auto& line : text::split(source, '\n')) {
    if (!line.contains("print(") && !line.contains(".info(")) {
      continue;
    }
    const auto leading = before.captures_in(line);
    const auto trailing = after.captures_in(line);
    if (leading && (!trailing || leading->value.size() > trailing->value.size())) {
      return leading->value + R"( *([\d.]+))";
    }
    if (trailing) {
      return R"(([\d.]+) *)" + trailing->value;
    }
  }
  return std::nullopt;
}

/// The flags that keep a run short and seeded, for a script that is written like CleanRL's.
std::string flags_for(const std::string& source) {
  const auto takes = [&](const std::string& flag) {
    return source.contains("--" + flag) ||
           source.contains(text::replaced(flag, "-", "_") + ": int");
  };
  return fmt::format("{}{}", takes("total-timesteps") ? " --total-timesteps 4096" : "",
                     takes("seed") ? R"( --seed "$RLBENCH_SEED")" : "");
}

}  // namespace

void detect_training(const Files& files, DetectedConfig& detected) {
  std::vector<Script> scripts;
  for (const auto& [path, content] : files) {
    if (const auto rate = is_python_source(path) ? rate_printed_by(content) : std::nullopt) {
      scripts.push_back({.path = path, .rate = *rate});
    }
  }
  if (scripts.empty()) {
    return;
  }
  // A script's plainest variant tends to have the shortest name.
  const auto script =
      std::ranges::min(scripts, {}, [](const Script& each) { return each.path.size(); });
  DetectedSuite suite{.name = "train",
                      .kind = "command",
                      .run = fmt::format("python3 {}{}", text::shell_word(as_argument(script.path)),
                                         flags_for(files.at(script.path))),
                      .rate = script.rate};
  DetectedConfig unused;
  add_python_needs(files, {}, suite, unused);
  set_up_python(files, detected);
  detected.offers.push_back(std::move(suite));
  detected.ungated.push_back(fmt::format(
      "training, as in {}{}. rlbench.toml can judge the steps per second that it prints, by "
      "`rate`: "
      "uncomment the suite 'train', and make its `run` take a few seconds.",
      script.path,
      scripts.size() > 1 ? " and " + text::counted(scripts.size() - 1, "other script") : ""));
}

}  // namespace rlbench::init
