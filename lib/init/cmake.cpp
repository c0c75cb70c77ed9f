#include "lib/init/cmake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "lib/init/cmake_calls.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;
using text::shell_word;
using Words = std::vector<std::string>;

/// A CMakeLists.txt for each folder that has one; the root is "".
using Lists = std::map<fs::path, std::vector<CmakeCall>>;

/// Where a path that is written in `folder` leads.
fs::path resolve(const fs::path& folder, std::string_view path) {
  for (const std::string_view here :
       {"${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"}) {
    path.remove_prefix(path.starts_with(here) ? here.size() : 0);
  }
  return (folder / path / "").lexically_normal().parent_path();
}

/// The arguments of each call of `name` that has any.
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

/// The folder to configure: that of the nearest project that no folder above it adds.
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

/// With ${PROJECT_NAME} filled in; empty if it takes more than that to tell.
std::string target_name(const Lists& lists, fs::path folder, std::string name) {
  constexpr std::string_view variable = "${PROJECT_NAME}";
  while (calls_of(lists, folder, "project").empty() && !folder.empty()) {
    folder = folder.parent_path();
  }
  if (const auto projects = calls_of(lists, folder, "project");
      name.contains(variable) && !projects.empty()) {
    name.replace(name.find(variable), variable.size(), projects.front().front());
  }
  return shell_word(name) == name && !name.contains('/') && !name.starts_with('-') ? name : "";
}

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

/// -D flags for the variables that switch benchmarks on.
std::string switches(const Lists& lists, const fs::path& top, const fs::path& folder) {
  const auto guards = guards_of(lists, top, folder);
  auto candidates = guards;
  for (const auto& place : {top, folder}) {
    for (const auto& arguments : calls_of(lists, place, "option")) {
      candidates.push_back(arguments.front());
    }
  }
  std::set<std::string> names;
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
        !name.starts_with("BENCHMARK_") && shell_word(name) == name) {
      names.insert(name);
    }
  }
  std::string flags;
  for (const auto& name : names) {
    flags += fmt::format(" -D{}=ON", name);
  }
  return flags;
}

/// Fills in `build` and `run`. `moved` is whether the project may put programs in a folder of its
/// own choice.
void add_commands(DetectedSuite& suite, const Lists& lists, const fs::path& folder, bool moved) {
  const auto top = top_of(lists, folder);
  suite.build =
      fmt::format(R"(cmake -S {} -B "$RLBENCH_BUILD_DIR" -DCMAKE_BUILD_TYPE=Release{} &&)"
                  "\n"
                  R"sh(cmake --build "$RLBENCH_BUILD_DIR" --parallel "$(nproc)" --target {})sh",
                  top.empty() ? "." : shell_word("./" + top.string()), switches(lists, top, folder),
                  suite.name);
  auto program = (folder / suite.name).lexically_relative(top).string();
  if (moved) {
    program = suite.name + ".link";
    suite.build += fmt::format(
        " &&\n"
        R"(find . "$RLBENCH_BUILD_DIR" -type f -name {} -exec ln -sfr {{}} "$RLBENCH_BUILD_DIR/{}" \;)",
        suite.name, program);
  }
  suite.run = shell_word(program) == program
                  ? fmt::format(R"("$RLBENCH_BUILD_DIR/{}")", program)
                  : fmt::format(R"("$RLBENCH_BUILD_DIR"/{})", shell_word(program));
}

bool links(const Lists& lists, const fs::path& folder, const std::string& target,
           const CmakeLibrary& library) {
  return std::ranges::any_of(
      calls_of(lists, folder, "target_link_libraries"), [&](const Words& arguments) {
        return arguments.front() == target &&
               std::ranges::find_first_of(arguments.begin() + 1, arguments.end(),
                                          library.targets.begin(),
                                          library.targets.end()) != arguments.end();
      });
}

/// Those of `sources` that a program lists; if it lists none but links the library, as when a
/// variable holds them, those under its folder.
Words sources_of(const Lists& lists, const fs::path& folder, const Words& program,
                 const CmakeLibrary& library, const Words& sources) {
  Words own;
  for (const auto& argument : program) {
    if (const auto path = resolve(folder, argument).string();
        std::ranges::contains(sources, path)) {
      own.push_back(path);
    }
  }
  if (own.empty() && links(lists, folder, program.front(), library)) {
    std::ranges::copy_if(sources, std::back_inserter(own), [&](const std::string& path) {
      return path.starts_with((folder / "").string());
    });
  }
  return own;
}

bool has_benchmarks(const std::string& source, const CmakeLibrary& library) {
  const auto includes = [&](const std::string& header) {
    return source.contains('<' + header + '>') || source.contains("include \"" + header + '"');
  };
  return includes(library.header) ||
         (!library.wider_header.empty() && includes(library.wider_header) &&
          source.contains(library.macro));
}

Lists lists_in(const Files& files) {
  Lists lists;
  for (const auto& [path, content] : files) {
    if (fs::path(path).filename() == "CMakeLists.txt") {
      lists[fs::path(path).parent_path()] = expand_variables(cmake_calls(content));
    }
  }
  return lists;
}

}  // namespace

void detect_cmake_programs(const CmakeLibrary& library, const Files& files,
                           DetectedConfig& detected) {
  const auto lists = lists_in(files);
  Words sources;
  bool moved = false;
  for (const auto& [path, content] : files) {
    if (path.ends_with("CMakeLists.txt") || path.ends_with(".cmake")) {
      moved = moved || content.contains("RUNTIME_OUTPUT_") || content.contains("OUTPUT_PATH");
    } else if (has_benchmarks(content, library)) {
      sources.push_back(path);
    }
  }
  auto unclaimed = sources;
  for (const auto& [folder, calls] : lists) {
    for (const auto& program : calls_of(lists, folder, "add_executable")) {
      const auto own = sources_of(lists, folder, program, library, sources);
      DetectedSuite suite{.name = target_name(lists, folder, program.front()),
                          .kind = library.kind,
                          .benchmarks = benchmark_folders_of(own)};
      if (!own.empty() && !suite.name.empty() &&
          !std::ranges::contains(detected.suites, suite.name, &DetectedSuite::name)) {
        add_commands(suite, lists, folder, moved);
        suite.compiled = true;
        detected.suites.push_back(std::move(suite));
        std::erase_if(unclaimed,
                      [&](const auto& path) { return std::ranges::contains(own, path); });
      }
    }
  }
  if (!unclaimed.empty()) {
    detected.notes.push_back(fmt::format(
        "{}{} includes {}, but no CMake program could be told for it. If it has one, add a "
        "[[suite]] of kind \"{}\" whose `build` makes it and whose `run` starts it.",
        unclaimed.front(), unclaimed.size() > 1 ? ", among others," : "", library.header,
        library.kind));
  }
}

bool finds_cmake_package(const Files& files, const std::string& package) {
  const auto lists = lists_in(files);
  return std::ranges::any_of(lists, [&](const auto& list) {
    return std::ranges::contains(calls_of(lists, list.first, "find_package"), package,
                                 [](const Words& arguments) { return arguments.front(); });
  });
}

}  // namespace rlbench::init
