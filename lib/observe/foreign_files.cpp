#include "lib/observe/foreign_files.hpp"

#include <algorithm>
#include <ranges>

#include "lib/files/files.hpp"
#include "lib/observe/ignored_inputs.hpp"
#include "lib/observe/inputs.hpp"
#include "lib/observe/installed.hpp"
#include "lib/observe/same_content.hpp"
#include "lib/text/text.hpp"

namespace rlbench::observe {
namespace {

namespace fs = std::filesystem;
using Kind = ForeignFile::Kind;

// A larger file counts as a copy only if it is equal to the byte.
constexpr std::uintmax_t most_compared_bytes = 1 << 20;

bool is_code(const std::string& path, const PathUse& use) {
  return use.ran || name_fits(path, "*.py *.js *.mjs *.cjs *.wasm *.jar *.class *.dll") ||
         is_elf(path);
}

bool are_equal(const fs::path& one, const fs::path& other) {
  std::error_code missing;
  return fs::exists(one, missing) && same_content({.base = one, .head = other}, {});
}

/// Whether two files have at least half of their lines in common.
bool are_similar(const fs::path& one, const fs::path& other) {
  std::error_code missing;
  if (std::max(fs::file_size(one, missing), fs::file_size(other, missing)) > most_compared_bytes) {
    return are_equal(one, other);
  }
  const auto lines_of = [](const fs::path& file) {
    return std::set(std::from_range, text::split(files::try_read(file).value_or(""), '\n'));
  };
  const auto ours = lines_of(one);
  const auto theirs = lines_of(other);
  const auto common =
      std::ranges::count_if(ours, [&](const auto& line) { return theirs.contains(line); });
  return common > 0 && 2 * common >= std::max(std::ssize(ours), std::ssize(theirs));
}

}  // namespace

ForeignFileFinder::ForeignFileFinder(const Revisions& revisions, Side side)
    : revisions_(&revisions),
      side_(side),
      origin_(&revisions[side]),
      build_times_(builds::build_times(origin_->cache_root)) {
  for (const auto& path : revisions.changed()) {
    changed_by_stem_.emplace(fs::path(path).stem(), path);
  }
}

std::vector<ForeignFile> ForeignFileFinder::find_in(const Activity& activity) {
  for (const auto& [path, use] : activity.paths) {
    if (use.written) {
      written_.insert(path);
    }
    if (use.is_input() && path.ends_with("/__init__.py") && below(origin_->entry, path)) {
      const auto package = fs::path(path).parent_path();
      if (std::error_code missing; !fs::exists(package.parent_path() / "__init__.py", missing)) {
        own_packages_.insert(package.filename());
      }
    }
  }
  auto found = ignored_inputs(activity, *origin_);
  std::vector<fs::path> exempt;
  for (const auto& shared : origin_->share) {
    if (std::error_code missing; shared.starts_with('/')) {
      exempt.push_back(fs::weakly_canonical(shared, missing));
    }
  }
  const auto is_exempt = [&](const std::string& file) {
    return std::ranges::any_of(
        exempt, [&](const fs::path& folder) { return below(folder, file).has_value(); });
  };
  for (const auto& [path, use] : activity.paths) {
    if (use.is_input() && !written_.contains(path) && !is_version_module(path) &&
        !is_exempt(path)) {
      if (auto file = classify(path, use, activity)) {
        found.push_back(*std::move(file));
      }
    }
  }
  return found;
}

std::optional<ForeignFile> ForeignFileFinder::classify(const std::string& path, const PathUse& use,
                                                       const Activity& activity) {
  const bool is_shared = revisions_->is_shared(revisions_->key_of(side_, path));
  if (below(origin_->cache_root, path) && !is_shared) {
    return in_other_build(path);
  }
  if (const auto relative = below(origin_->work_tree, path); relative && !is_shared) {
    if (auto file = in_work_tree(path, *relative, use)) {
      return file;
    }
  }
  if (use.missed) {
    return std::nullopt;
  }
  if (!is_shared && another_build_wrote(path, use)) {
    return ForeignFile{.kind = Kind::other_build, .path = path};
  }
  if (const auto own = replaced_by(path, use, activity)) {
    return ForeignFile{.kind = Kind::stand_in, .path = path, .own = *own};
  }
  if (use.ran && is_installed_program(path)) {
    return ForeignFile{.kind = Kind::product, .path = path};
  }
  return among_packages(path);
}

/// A suite that builds nothing may run a program that the user once installed from this project.
/// Only its name can tell: that of the repository, or of a changed source or its folder.
bool ForeignFileFinder::is_installed_program(const fs::path& file) const {
  const auto has_its_name = [&](const fs::path& changed) {
    return is_compiled_source(changed) && (changed.stem() == file.filename() ||
                                           changed.parent_path().filename() == file.filename() ||
                                           origin_->work_tree.filename() == file.filename());
  };
  return !std::ranges::contains(build_times_, origin_->entry, &builds::BuildTime::entry) &&
         file.parent_path() != "/usr/bin" && file.parent_path() != "/bin" &&
         std::ranges::any_of(revisions_->changed(), has_its_name) && is_elf(file);
}

std::optional<ForeignFile> ForeignFileFinder::in_other_build(const std::string& path) const {
  const auto inside = below(origin_->cache_root / cache::part::builds, path);
  if (!inside || !inside->contains('/') ||
      std::ranges::any_of(origin_->entries,
                          [&](const auto& own) { return below(own, path).has_value(); })) {
    return std::nullopt;
  }
  const auto name = inside->substr(0, inside->find('/'));
  const Sides<fs::path> files{.base = path,
                              .head = origin_->entry / inside->substr(name.size() + 1)};
  if (same_content(files, {.base = name, .head = origin_->entry.filename()})) {
    return std::nullopt;
  }
  return ForeignFile{.kind = Kind::other_build, .path = path};
}

std::optional<ForeignFile> ForeignFileFinder::in_work_tree(const std::string& path,
                                                           const std::string& relative,
                                                           const PathUse& use) const {
  // rlbench's own hooks have git read these.
  if (revisions_->changed().contains(relative) && !name_fits(path, ".gitignore .gitattributes")) {
    return ForeignFile{.kind = Kind::stand_in, .path = path, .own = relative};
  }
  const bool is_shared = revisions_->is_shared(revisions_->key_in_checkout(relative));
  if (use.missed || is_shared || origin_->files.contains(relative) || !is_code(path, use) ||
      in_environment(path)) {
    return std::nullopt;
  }
  return ForeignFile{.kind = another_build_wrote(path, use) ? Kind::other_build : Kind::product,
                     .path = path};
}

std::optional<ForeignFile> ForeignFileFinder::among_packages(const std::string& path) {
  const auto installed = installed_path(path);
  if (!installed) {
    return std::nullopt;
  }
  const auto [known, is_new] = installed_.try_emplace(installed->root);
  if (is_new) {
    known->second = installed_from(installed->root, [&](const std::string& source) {
      return (below(origin_->work_tree, source) && !source.ends_with(".whl")) ||
             below(origin_->cache_root / cache::part::builds, source);
    });
  }
  if (known->second.contains(path)) {
    return ForeignFile{.kind = path.ends_with(".py") ? Kind::installed_source : Kind::product,
                       .path = path};
  }
  if (path.ends_with(".so") && own_packages_.contains(*fs::path(installed->rest).begin())) {
    return ForeignFile{.kind = Kind::product, .path = path};
  }
  return std::nullopt;
}

/// Data that is older than the revision's own build may be a download, which all builds share.
bool ForeignFileFinder::another_build_wrote(const std::string& path, const PathUse& use) const {
  std::error_code missing;
  const auto written = fs::last_write_time(path, missing);
  bool by_another = false;
  bool after_own = false;
  for (const auto& [entry, start, end] : build_times_) {
    const bool during = start <= written && written <= end;
    if (during && std::ranges::contains(origin_->entries, entry)) {
      return false;
    }
    by_another = by_another || during;
    after_own = after_own || (entry == origin_->entry && end < written);
  }
  return by_another && fs::is_regular_file(path, missing) && !in_environment(path) &&
         (is_code(path, use) || (after_own && !is_in_a_cache(path)));
}

std::optional<std::string> ForeignFileFinder::replaced_by(const std::string& path,
                                                          const PathUse& use,
                                                          const Activity& activity) {
  if (revisions_->changed().empty()) {
    return std::nullopt;
  }
  const fs::path file = path;
  const auto installed = installed_path(path);
  const auto [first, last] = changed_by_stem_.equal_range(file.stem());
  for (const auto& [stem, changed] : std::ranges::subrange(first, last)) {
    const auto own = origin_->checkout / changed;
    if ((installed && !('/' + changed).ends_with('/' + installed->rest)) ||
        activity.has_input(own) || are_equal(file, own)) {
      continue;
    }
    if ((use.ran && file.filename() == own.filename() && !is_elf(file)) || are_similar(file, own) ||
        are_similar(file, (*revisions_)[other(side_)].checkout / changed)) {
      return changed;
    }
  }
  if (!use.ran && !file.filename().string().contains(".so")) {
    return std::nullopt;
  }
  const auto [begin, end] = programs().equal_range(file.filename());
  const auto namesakes = std::views::values(std::ranges::subrange(begin, end));
  if (namesakes.empty() || std::ranges::any_of(namesakes, [&](const fs::path& own) {
        return activity.has_input(own) || are_equal(file, own);
      })) {
    return std::nullopt;
  }
  return namesakes.front();
}

const std::multimap<std::string, fs::path>& ForeignFileFinder::programs() {
  if (programs_) {
    return *programs_;
  }
  auto& found = programs_.emplace();
  std::error_code ignored;
  for (fs::recursive_directory_iterator
           item(origin_->entry, fs::directory_options::skip_permission_denied, ignored),
       end;
       item != end; item.increment(ignored)) {
    const auto key = revisions_->key_of(side_, item->path());
    // Neither the compilers' wrappers nor an environment's commands are the project's.
    if (name_fits(key, ".git venv .venv .tox node_modules compilers CMakeFiles")) {
      item.disable_recursion_pending();
    } else if (const auto status = item->symlink_status(ignored);
               fs::is_regular_file(status) &&
               (status.permissions() & fs::perms::owner_exec) != fs::perms::none &&
               !origin_->files.contains(revisions_->in_checkout(key).value_or("")) &&
               !revisions_->is_shared(key)) {
      found.emplace(item->path().filename(), item->path());
    }
  }
  return found;
}

}  // namespace rlbench::observe
