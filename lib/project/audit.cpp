#include "lib/project/audit.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <system_error>

#include "lib/builds/build.hpp"
#include "lib/python/hooks.hpp"
#include "lib/text/paths.hpp"
#include "lib/text/text.hpp"

namespace rlbench::project {
namespace {

namespace fs = std::filesystem;
using text::is_within;

/// The files that compilers, code generators and their build systems read.
constexpr std::string_view compiled_names =
    "*.c *.cc *.cpp *.cxx *.cppm *.h *.hh *.hpp *.hxx *.inc *.inl *.ipp *.tpp *.cu *.cuh *.hip "
    "*.cl "
    "*.s *.asm *.f *.f90 *.f95 *.pyx *.pxd *.pxi *.rs *.go *.zig *.nim *.d *.swift *.hs *.ml *.i "
    "*.y *.l *.proto *.fbs *.thrift *.capnp *.in *.tp *.j2 *.tmpl *.cmake *.mk *.bzl *.bazel "
    "cmakelists.txt makefile meson.build setup.py cargo.toml cargo.lock go.mod";

/// What builds and tools leave in a work tree.
constexpr std::string_view product_names =
    ".* __pycache__ *.egg-info *.pyc *.so *.so.* *.o *.a *.log *.prof *~ build build-* build_* "
    "_build cmake-build-* bazel-* dist target htmlcov compile_commands.json version.py _version.py";

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
}

/// Whether the path is among installed packages, which are other projects' code.
bool in_environment(fs::path path) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    const auto name = path.filename();
    if (std::error_code ignored;
        name == "site-packages" || name == "dist-packages" || name == "node_modules" ||
        fs::exists(path / "pyvenv.cfg", ignored) || fs::exists(path / "conda-meta", ignored)) {
      return true;
    }
  }
  return false;
}

bool within_any(const fs::path& path, const std::vector<fs::path>& folders) {
  return std::ranges::any_of(folders, [&](const auto& folder) { return is_within(path, folder); });
}

void check_inputs(const Audit& audit, const std::set<std::string>& missed_paths) {
  for (const auto& missed : missed_paths) {
    for (const auto& ignored : audit.missing_inputs) {
      if (is_within(missed, ignored) || is_within(ignored, missed)) {
        throw Error(
            fmt::format(
                "a benchmark of {} looks for '{}', which the work tree has but git ignores, "
                "so that no checkout has it",
                audit.revision, missed),
            fmt::format("give it to both sides: in the [[suite]], write share = [\"{}\"]",
                        ignored));
      }
    }
  }
}

/// Throws an Error if `file` is what the build of another revision made.
void check_maker(const Audit& audit, const fs::path& file) {
  auto makers = is_within(file, audit.cache_root) || in_environment(file)
                    ? std::vector<fs::path>()
                    : builds::possible_writers(audit.cache_root, file);
  if (is_within(file, audit.cache_root / cache::part::builds)) {
    makers.push_back(file);
  }
  if (!makers.empty() && std::ranges::none_of(makers, [&](const fs::path& maker) {
        return within_any(maker, audit.entries);
      })) {
    throw Error(fmt::format("{} ran '{}', which the build of another revision wrote: both sides "
                            "would run the same file",
                            audit.revision, file.string()),
                "have `build` put its products in $RLBENCH_BUILD_DIR; if it is another project's "
                "code, list its path in the suite's `share`");
  }
}

}  // namespace

suite::Fingerprint fingerprint_of(const git::Snapshot& snapshot) {
  const auto patterns = text::split(compiled_names, ' ');
  return {.files = snapshot.id(), .compiled_sources = snapshot.digest_of([&](const auto& path) {
            return matches_any(patterns, path.substr(path.rfind('/') + 1));
          })};
}

std::vector<std::string> missing_inputs(std::vector<std::string> ignored, const fs::path& work_tree,
                                        const fs::path& checkout) {
  const auto patterns = text::split(product_names, ' ');
  std::erase_if(ignored, [&](const fs::path& path) {
    std::error_code unreadable;
    return std::ranges::any_of(path,
                               [&](const auto& part) { return matches_any(patterns, part); }) ||
           fs::exists(checkout / path, unreadable) || in_environment(work_tree / path);
  });
  return ignored;
}

std::vector<std::string> Audit::operator()(const std::set<std::string>& loaded,
                                           const suite::Fingerprint& other) {
  auto [foreign, missed_paths] = python::take_python_log(build_directory);
  check_inputs(*this, missed_paths);
  for (const auto& name : loaded) {
    if (harmless.contains(name)) {
      continue;
    }
    const fs::path file = name;
    if (!within_any(file, entries) && !within_any(file, shared)) {
      check_maker(*this, file);
      if (is_within(file, work_tree) && !is_within(file, cache_root) && !in_environment(file)) {
        foreign.emplace(file, file.filename());
        continue;
      }
    }
    harmless.insert(name);
  }
  // The names and files of each package's foreign modules.
  std::map<std::string, std::map<std::string, std::string>> packages;
  for (const auto& [file, name] : foreign) {
    if (within_any(file, shared)) {
      continue;
    }
    // Python sources that pip copied are stale after any change; all else is a build's product.
    const bool is_copy = file.ends_with(".py") && in_environment(file);
    if (is_copy ? fingerprint.files != other.files
                : fingerprint.compiled_sources != other.compiled_sources) {
      throw Error(fmt::format("{} ran {} from '{}', which is not its own, though the revisions "
                              "differ in files that it may be made from",
                              revision, name, file),
                  "have the suite's `build` make it in the checkout or in $RLBENCH_BUILD_DIR; if "
                  "it is another project's code, list its path in `share`");
    }
    packages[name.substr(0, name.find('.'))].emplace(name, file);
  }
  std::vector<std::string> warnings;
  warnings.reserve(packages.size());
  for (const auto& [package, modules] : packages) {
    const auto& [name, file] = *modules.begin();
    warnings.push_back(fmt::format(
        "{}{} is not the revision's own; have `build` make it, or a change to its sources cannot "
        "be judged. It comes from {}",
        name, modules.size() > 1 ? fmt::format(" (and {} more)", modules.size() - 1) : "", file));
  }
  return warnings;
}

}  // namespace rlbench::project
