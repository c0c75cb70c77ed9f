#include "lib/init/cmake_lists.hpp"

#include <algorithm>
#include <ranges>

#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// The words of the conditions under which `top` adds the subdirectory that holds `folder`.
Words guards_of(const Lists& lists, const fs::path& top, const fs::path& folder) {
  Words guards;
  std::vector<Words> conditions;
  for (const auto& [name, arguments] : lists.at(top)) {
    if (name == "if") {
      conditions.push_back(std::ranges::contains(arguments, "NOT") ? Words() : arguments);
    } else if (name.starts_with("else") && !conditions.empty()) {
      conditions.back().clear();
    } else if (name == "endif" && !conditions.empty()) {
      conditions.pop_back();
    } else if (name == "add_subdirectory" && !arguments.empty() &&
               (folder / "")
                   .string()
                   .starts_with((resolve(top, arguments.front()) / "").string())) {
      guards.append_range(std::views::join(conditions));
    }
  }
  return guards;
}

}  // namespace

Lists lists_in(const Files& files) {
  Lists lists;
  for (const auto& [path, content] : files) {
    if (fs::path(path).filename() == "CMakeLists.txt") {
      lists[fs::path(path).parent_path()] = cmake_calls(content);
    }
  }
  return lists;
}

fs::path resolve(const fs::path& folder, std::string_view path) {
  for (const std::string_view here :
       {"${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"}) {
    path.remove_prefix(path.starts_with(here) ? here.size() : 0);
  }
  return (folder / path / "").lexically_normal().parent_path();
}

std::vector<Words> calls_of(const Lists& lists, const fs::path& folder, std::string_view name) {
  std::vector<Words> found;
  if (const auto list = lists.find(folder); list != lists.end()) {
    for (const auto& call : list->second) {
      if (call.name == name && !call.arguments.empty()) {
        found.push_back(call.arguments);
      }
    }
  }
  return found;
}

fs::path top_of(const Lists& lists, const fs::path& folder) {
  auto top = folder;
  for (auto above = folder; !above.empty();) {
    above = above.parent_path();
    const bool adds = std::ranges::any_of(
        calls_of(lists, above, "add_subdirectory"),
        [&](const Words& arguments) { return resolve(above, arguments.front()) == top; });
    if (lists.contains(above) && (adds || calls_of(lists, top, "project").empty())) {
      top = above;
    }
  }
  return top;
}

std::set<std::string> switches_for(const Lists& lists, const fs::path& folder) {
  const auto top = top_of(lists, folder);
  const auto guards = guards_of(lists, top, folder);
  auto candidates = guards;
  for (const auto& place : {top, folder}) {
    for (const auto& arguments : calls_of(lists, place, "option")) {
      candidates.push_back(arguments.front());
    }
  }
  std::set<std::string> flags;
  for (const auto& name : candidates) {
    const auto words = text::split(name, '_');
    const auto has = [&](const Words& any) {
      return std::ranges::find_first_of(words, any) != words.end();
    };
    const bool with_tests = folder.string().contains("test") || std::ranges::contains(guards, name);
    const bool wanted = has({"BENCH", "BENCHES", "BENCHMARK", "BENCHMARKING", "BENCHMARKS"}) ||
                        (with_tests && has({"TEST", "TESTING", "TESTS"}));
    // Those that start with BENCHMARK_ are Google Benchmark's own.
    if (wanted && !has({"DISABLE", "NO", "SKIP", "SYSTEM", "WITHOUT"}) &&
        !name.starts_with("BENCHMARK_") && text::shell_word(name) == name) {
      flags.insert("-D" + name + "=ON");
    }
  }
  return flags;
}

bool finds_package(const Lists& lists, const std::string& package) {
  return std::ranges::any_of(lists, [&](const auto& list) {
    return std::ranges::contains(calls_of(lists, list.first, "find_package"), package,
                                 [](const Words& arguments) { return arguments.front(); });
  });
}

}  // namespace rlbench::init
