#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "lib/error/error.hpp"
#include "lib/init/cmake_lists.hpp"
#include "lib/init/detect.hpp"
#include "lib/text/shell.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;
using text::shell_word;
using Words = std::vector<std::string>;

/// A C++ library for benchmarks, and the kind of suite that a program which uses it is.
struct CmakeLibrary {
  std::string kind;
  Words headers;
  /// A source that holds all of these texts has benchmarks, whichever header it includes.
  Words signs;
  /// Its names for find_package and for apt.
  std::string package;
  std::string apt_package;
};

std::vector<CmakeLibrary> libraries() {
  return {{.kind = "google-benchmark",
           .headers = {"benchmark/benchmark.h"},
           .signs = {"benchmark::State", "\nBENCHMARK"},
           .package = "benchmark",
           .apt_package = "libbenchmark-dev"},
          {.kind = "catch2",
           .headers = {"catch2/benchmark/catch_benchmark.hpp",
                       "catch2/benchmark/catch_benchmark_all.hpp"},
           .signs = {"catch2/catch_all.hpp", "BENCHMARK"},
           .package = "Catch2",
           .apt_package = "catch2"},
          {.kind = "native", .headers = {"rlbench/harness.hpp"}}};
}

/// A program with benchmarks, of whose sources only those are kept that have any.
struct BenchmarkProgram {
  CmakeProgram target;
  std::string kind;
  /// The folder of the CMakeLists.txt that is nearest to it.
  fs::path folder;
};

Words sources_using(const CmakeLibrary& library, const Files& files) {
  Words sources;
  for (const auto& file : files) {
    const std::string& path = file.first;
    const std::string& content = file.second;
    const auto includes = [&](const std::string& header) {
      return content.contains('<' + header + '>') || content.contains("include \"" + header + '"');
    };
    const auto holds = [&](const std::string& sign) { return content.contains(sign); };
    const auto ending = fs::path(path).extension().string();
    if (ending.starts_with(".c") && ending != ".cmake" &&
        (std::ranges::any_of(library.headers, includes) ||
         (!library.signs.empty() && std::ranges::all_of(library.signs, holds)))) {
      sources.push_back(path);
    }
  }
  return sources;
}

bool is_plain_name(const std::string& name) {
  return shell_word(name) == name && !name.contains('/') && !name.starts_with('-');
}

/// Whether the project may give its programs other folders or names than CMake would.
bool moves_programs(const Files& files) {
  return std::ranges::any_of(files, [](const auto& file) {
    const auto& [path, content] = file;
    return (path.ends_with("CMakeLists.txt") || path.ends_with(".cmake")) &&
           (content.contains("RUNTIME_OUTPUT_") || content.contains("OUTPUT_PATH"));
  });
}

class ProgramFinder {
 public:
  ProgramFinder(const Lists& lists, AskCmake ask) : lists_(&lists), ask_(std::move(ask)) {}

  /// Finds the programs of `sources`, and leaves in it those that no program was found for.
  void find(const CmakeLibrary& library, Words& sources, bool may_be_moved) {
    const auto all = sources;
    for (const auto& folder : std::views::keys(*lists_)) {
      for (const auto& words : calls_of(*lists_, folder, "add_executable")) {
        CmakeProgram target{
            .name = words.front(),
            .file = (folder / words.front()).lexically_relative(top_of(*lists_, folder))};
        for (const auto& word : words) {
          target.sources.push_back(resolve(folder, word));
        }
        if (!may_be_moved) {
          add({.target = target, .kind = library.kind, .folder = folder}, all, sources);
        }
      }
    }
    for (const auto& source : all) {
      auto folder = fs::path(source).parent_path();
      while (!folder.empty() && !lists_->contains(folder)) {
        folder = folder.parent_path();
      }
      if (std::ranges::contains(sources, source) && lists_->contains(folder)) {
        for (const auto& target : programs_from_cmake(folder)) {
          add({.target = target, .kind = library.kind, .folder = folder}, all, sources);
        }
      }
    }
  }

  std::vector<BenchmarkProgram> programs;
  /// Why CMake could not be asked; empty if it could.
  std::string failure;

 private:
  void add(BenchmarkProgram program, const Words& all, Words& unclaimed) {
    auto& own = program.target.sources;
    const auto& name = program.target.name;
    std::erase_if(own, [&](const auto& path) { return !std::ranges::contains(all, path); });
    if (!own.empty() && is_plain_name(name) &&
        std::ranges::none_of(programs,
                             [&](const auto& each) { return each.target.name == name; })) {
      std::erase_if(unclaimed, [&](const auto& path) { return std::ranges::contains(own, path); });
      programs.push_back(std::move(program));
    }
  }

  const std::vector<CmakeProgram>& programs_from_cmake(const fs::path& folder) {
    Words flags{"-DCMAKE_BUILD_TYPE=Release"};
    flags.append_range(switches_for(*lists_, folder));
    const auto top = top_of(*lists_, folder);
    const auto [answer, is_new] = answers_.try_emplace({top, flags});
    try {
      if (is_new && ask_) {
        answer->second = ask_(top, flags);
      }
    } catch (const Error& error) {
      failure = error.what();
    }
    return answer->second;
  }

  const Lists* lists_;
  AskCmake ask_;
  std::map<std::pair<fs::path, Words>, std::vector<CmakeProgram>> answers_;
};

/// The programs of one project all get this script, so that they share one build.
std::string build_script(const Lists& lists, const fs::path& top,
                         const std::vector<BenchmarkProgram>& programs) {
  std::set<std::string> flags;
  Words targets;
  for (const auto& program : programs) {
    if (top_of(lists, program.folder) == top) {
      flags.insert_range(switches_for(lists, program.folder));
      targets.push_back(program.target.name);
    }
  }
  return fmt::format(R"(cmake -S {} -B "$RLBENCH_BUILD_DIR" -DCMAKE_BUILD_TYPE=Release{}{} &&)"
                     "\n"
                     R"sh(cmake --build "$RLBENCH_BUILD_DIR" --parallel "$(nproc)" --target {})sh",
                     top.empty() ? "." : shell_word("./" + top.string()), flags.empty() ? "" : " ",
                     fmt::join(flags, " "), fmt::join(targets, " "));
}

std::string run_script(const CmakeProgram& program) {
  const auto file = program.file.string();
  if (!program.in_build_folder) {
    return shell_word("./" + file);
  }
  return shell_word(file) == file ? fmt::format(R"("$RLBENCH_BUILD_DIR/{}")", file)
                                  : fmt::format(R"("$RLBENCH_BUILD_DIR"/{})", shell_word(file));
}

}  // namespace

void detect_cmake(const Files& files, const AskCmake& ask, DetectedConfig& detected) {
  const auto lists = lists_in(files);
  ProgramFinder finder(lists, ask);
  for (const auto& library : libraries()) {
    const auto found_before = finder.programs.size();
    auto sources = sources_using(library, files);
    finder.find(library, sources, moves_programs(files));
    if (finder.programs.size() > found_before && !library.package.empty() &&
        finds_package(lists, library.package)) {
      detected.install_from_apt(library.apt_package);
    }
    if (!sources.empty()) {
      detected.notes.push_back(fmt::format(
          "{}{} includes {}, but no CMake program was found for it. If it has one, add a "
          "[[suite]] of kind \"{}\" whose `build` makes it and whose `run` starts it.{}",
          sources.front(), sources.size() > 1 ? ", among others," : "", library.headers.front(),
          library.kind, finder.failure.empty() ? "" : "\n  " + finder.failure));
    }
  }
  for (const auto& [target, kind, folder] : finder.programs) {
    detected.suites.push_back({.name = target.name,
                               .kind = kind,
                               .build = build_script(lists, top_of(lists, folder), finder.programs),
                               .run = run_script(target),
                               .benchmarks = benchmark_folders_of(target.sources),
                               .compiled = true});
  }
  if (finds_package(lists, "rlbench")) {
    detected.notes.emplace_back(
        "find_package(rlbench) needs an installed rlbench on CMAKE_PREFIX_PATH, in the workflow "
        "too; FetchContent does not.");
  }
}

}  // namespace rlbench::init
