#include "lib/init/threads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "lib/config/pattern.hpp"
#include "lib/suite/build_context.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

bool runs_benchmarks(const std::string& path, const std::string& content) {
  if (std::filesystem::path(path).filename().string().starts_with("asv.conf.json")) {
    return true;
  }
  const config::Pattern sign(R"(bench|perf|\basv\b|codspeed)", "rlbench");
  // A workflow that only installs a plugin for benchmarks, or switches them off, runs none.
  const config::Pattern command(R"(\basv +(run|continuous)|--codspeed|--benchmark-(only|json))",
                                "rlbench");
  return path.starts_with(".github/workflows/") &&
         (sign.found_in(text::lower(path)) ||
          std::ranges::any_of(text::split(content, '\n'),
                              [&](const std::string& line) { return command.found_in(line); }));
}

}  // namespace

void detect_threads(const Files& files, DetectedConfig& detected) {
  // As YAML, a shell or JSON sets it. In asv's matrix, the value is the only one of a list.
  const config::Pattern setting(
      fmt::format(
          R"(^(?!\s*(?:#|//)).*\b(?:{})["']?\s*[:=]\s*\[?\s*["']?([1-9]\d{{0,2}})\b(?!["']?\s*,\s*["']?\d))",
          fmt::join(suite::thread_variables, "|")),
      "rlbench");
  std::map<int, std::string> files_by_count;
  for (const auto& [path, content] : files) {
    if (!content.contains("_NUM_THREADS") || !runs_benchmarks(path, content)) {
      continue;
    }
    for (const auto& line : text::split(content, '\n')) {
      if (const auto found =
              line.contains("_NUM_THREADS") ? setting.captures_in(line) : std::nullopt) {
        files_by_count.emplace(text::to_number<int>(found->value).value_or(1), path);
      }
    }
  }
  if (files_by_count.empty() || detected.suites.empty()) {
    return;
  }
  const auto& [count, path] = *files_by_count.begin();
  if (files_by_count.size() > 1) {
    detected.notes.push_back(fmt::format(
        "The project benchmarks with several thread counts, as in {}. Give each suite one, such as "
        "threads = {}.",
        path, count));
    return;
  }
  for (auto& suite : detected.suites) {
    suite.threads = count;
  }
  detected.notes.push_back(fmt::format(
      "The suites have threads = {}, as {} has for the project's benchmarks.", count, path));
}

}  // namespace rlbench::init
