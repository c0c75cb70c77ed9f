#include "lib/observe/audit.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "lib/error/error.hpp"
#include "lib/text/text.hpp"

namespace rlbench::observe {
namespace {

constexpr const char* compiled_names =
    "*.c *.cc *.cpp *.cxx *.cppm *.h *.hh *.hpp *.hxx *.inc *.inl *.ipp *.tpp *.cu *.cuh *.hip "
    "*.cl *.s *.asm *.f *.f90 *.f95 *.pyx *.pxd *.pxi *.rs *.go *.zig *.nim *.d *.swift *.hs *.ml "
    "*.ts *.tsx *.java *.kt *.scala *.cs *.i *.y *.l *.proto *.fbs *.thrift *.capnp *.in *.tp *.j2 "
    "*.tmpl *.cmake *.mk *.bzl *.bazel cmakelists.txt makefile meson.build setup.py cargo.toml "
    "cargo.lock go.mod";

constexpr const char* make_it_hint =
    "have the suite's `build` make it in the checkout or in $RLBENCH_BUILD_DIR; if it is another "
    "project's code, list its absolute path in `share`";

bool may_be_made_from(const ForeignFile& file, const std::string& source) {
  // A bundler makes JavaScript from JavaScript.
  return file.kind == ForeignFile::Kind::installed_source || is_compiled_source(source) ||
         (file.path.ends_with("js") && source.ends_with("js"));
}

void check(const ForeignFile& file, const std::set<std::string>& changed,
           const std::string& revision) {
  switch (file.kind) {
    case ForeignFile::Kind::ignored_input:
      throw Error(
          fmt::format("a benchmark of {} looks for '{}', which the work tree has but git ignores, "
                      "so that no checkout has it",
                      revision, file.path),
          fmt::format("give it to both sides: in the [[suite]], write share = [\"{}\"]", file.own));
    case ForeignFile::Kind::other_build:
      throw Error(fmt::format("{} used '{}', which the build of another revision wrote: both sides "
                              "would use the same file",
                              revision, file.path),
                  make_it_hint);
    case ForeignFile::Kind::stand_in:
      throw Error(fmt::format("{} used '{}' in place of its own '{}', so a change to that file "
                              "would not show",
                              revision, file.path, file.own),
                  "`run` starts in the revision's checkout: name its files from there or from "
                  "$RLBENCH_BUILD_DIR, not from the work tree or PATH. If it is another project's "
                  "file, list its absolute path in `share`");
    case ForeignFile::Kind::installed_source:
    case ForeignFile::Kind::product:
      break;
  }
  const auto source = std::ranges::find_if(changed, std::bind_front(may_be_made_from, file));
  if (source != changed.end()) {
    throw Error(fmt::format("{} ran '{}', which is not its own, though the revisions differ in "
                            "files that it may be made from, such as '{}'",
                            revision, file.path, *source),
                make_it_hint);
  }
}

}  // namespace

bool is_compiled_source(const std::string& path) { return name_fits(path, compiled_names); }

bool name_fits(const std::string& path, const std::string& patterns) {
  const auto name = std::filesystem::path(path).filename();
  return std::ranges::any_of(text::split(patterns, ' '), [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
}

std::optional<std::string> audit(std::span<const ForeignFile> files,
                                 const std::set<std::string>& changed,
                                 const std::string& revision) {
  for (const auto& file : files) {
    check(file, changed, revision);
  }
  if (files.empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "{}{} is not the revision's own; have `build` make it, or a change to its sources cannot be "
      "judged",
      files.front().path, files.size() > 1 ? fmt::format(" (and {} more)", files.size() - 1) : "");
}

}  // namespace rlbench::observe
