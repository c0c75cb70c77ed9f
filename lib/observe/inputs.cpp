#include "lib/observe/inputs.hpp"

#include <algorithm>
#include <array>

#include "lib/observe/same_content.hpp"

namespace rlbench::observe {
namespace {

namespace fs = std::filesystem;

/// The files of an installed distribution that name its version, or where it was built.
constexpr std::array distribution_notes{"METADATA",        "PKG-INFO",      "RECORD",     "WHEEL",
                                        "direct_url.json", "uv_cache.json", "SOURCES.txt"};

/// The uses of both sides, by key. What a worker wrote at its start still counts as its own.
std::map<std::string, Sides<PathUse>> uses_by_key(const Revisions& revisions,
                                                  const Sides<const Activity*>& activities,
                                                  const Sides<const Activity*>& starts) {
  std::map<std::string, Sides<PathUse>> uses;
  for (const Side side : both_sides) {
    for (auto [path, use] : activities[side]->paths) {
      if (starts[side] != nullptr && starts[side]->paths.contains(path)) {
        const auto& earlier = starts[side]->paths.at(path);
        use.written = use.written || earlier.written;
        use.created = use.created || earlier.created;
      }
      uses[revisions.key_of(side, path)][side] = use;
    }
  }
  return uses;
}

bool is_empty_file(const std::string& path) {
  std::error_code missing;
  return fs::is_directory(path, missing) || fs::file_size(path, missing) == 0;
}

}  // namespace

bool is_in_a_cache(const std::string& path) {
  return std::ranges::any_of(std::array{"/.cache/", "/torchinductor_", "/.triton/", "/.nv/",
                                        "/.npm/", "/.cargo/", "/go-build"},
                             [&](const char* part) { return path.contains(part); });
}

InputDifferences InputComparer::compare(const Sides<const Activity*>& activities,
                                        const Sides<const Activity*>& starts) {
  InputDifferences found;
  Unpaired unpaired;
  for (const auto& [key, uses] : uses_by_key(*revisions_, activities, starts)) {
    if (key.starts_with('/')) {
      compare_outside(key, uses, found, unpaired);
    } else if (!is_packaging_note(key)) {
      compare_own(key, uses, found, unpaired);
    }
  }
  pair_by_content(unpaired, found);
  return found;
}

void InputComparer::compare_outside(const std::string& path, const Sides<PathUse>& uses,
                                    InputDifferences& found, Unpaired& unpaired) {
  const auto& [base, head] = uses;
  const bool is_input = base.is_input() || head.is_input();
  if (base.written || head.written) {
    written_.insert(path);
    if (is_input && !is_in_a_cache(path) && !is_empty_file(path)) {
      if (base.written && head.written) {
        found.collisions.insert(path);
      } else if (base.written ? head.is_input() : base.is_input()) {
        found.handed_over.insert(path);
      }
    }
  } else if (is_input && written_.contains(path)) {
    found.files.insert(path);  // Another benchmark made it, from who knows what.
  } else if (std::error_code gone;
             base.is_input() != head.is_input() && fs::is_regular_file(path, gone)) {
    unpaired[base.is_input() ? Side::base : Side::head].insert(path);
  }
}

void InputComparer::compare_own(const std::string& key, const Sides<PathUse>& uses,
                                InputDifferences& found, Unpaired& unpaired) {
  const auto& [base, head] = uses;
  const bool is_changed = revisions_->changed().contains(revisions_->in_checkout(key).value_or(""));
  if ((base.created || head.created) && !is_changed) {
    return;  // It was made from inputs that are compared themselves.
  }
  bool same = true;
  if (base.is_input() && head.is_input()) {
    same = !is_changed && same_file({.base = key, .head = key});
    if (!same && !(base.read || base.ran || head.read || head.ran)) {
      found.modules.insert(key);
      return;
    }
  } else if (const Side side = base.is_input() ? Side::base : Side::head;
             uses[side].is_input() && !uses[side].missed) {
    unpaired[side].insert(key);
  }
  // A side that alone looks at a path does so because of another difference.
  same = same && (!base.tested || !head.tested || same_status(key));
  same = same &&
         (!(base.listed || base.searched) || !(head.listed || head.searched) || same_names(key));
  if (!same) {
    found.files.insert(key);
  }
}

/// A file in a temporary folder, or in that of a package's version, has another path on each side.
void InputComparer::pair_by_content(const Unpaired& unpaired, InputDifferences& found) {
  for (const Side side : both_sides) {
    for (const auto& key : unpaired[side]) {
      const auto is_partner = [&](const std::string& candidate) {
        Sides<std::string> keys{.base = key, .head = key};
        keys[other(side)] = candidate;
        return candidate.ends_with(key.substr(key.rfind('/') + 1)) && same_file(keys);
      };
      if (std::ranges::none_of(unpaired[other(side)], is_partner)) {
        found.files.insert(key);
      }
    }
  }
}

bool InputComparer::same_file(const Sides<std::string>& keys) {
  const auto [known, is_new] = same_.try_emplace({keys.base, keys.head});
  if (is_new) {
    const Sides<fs::path> files{.base = revisions_->path_of(Side::base, keys.base),
                                .head = revisions_->path_of(Side::head, keys.head)};
    // Each side's copy of a shared file has the original's time, so that none has to be read.
    std::error_code missing;
    known->second =
        (keys.base == keys.head && revisions_->is_shared(keys.head) &&
         fs::last_write_time(files.base, missing) == fs::last_write_time(files.head, missing) &&
         fs::file_size(files.base, missing) == fs::file_size(files.head, missing)) ||
        same_content(files, revisions_->names());
  }
  return known->second;
}

bool InputComparer::same_status(const std::string& key) {
  const auto status_on = [&](Side side) {
    const auto path = revisions_->path_of(side, key);
    std::error_code missing;
    const auto status = fs::status(path, missing);
    return std::tuple(
        status.type(), status.permissions() & fs::perms::owner_exec,
        revisions_->key_of(side, fs::read_symlink(path, missing)),
        // Python looks at the size of every module, to check its cached bytecode.
        key.ends_with(".py") || !fs::is_regular_file(status) ? 0 : fs::file_size(path, missing));
  };
  const auto base = status_on(Side::base);
  const auto head = status_on(Side::head);
  return base == head || (std::get<std::uintmax_t>(base) != std::get<std::uintmax_t>(head) &&
                          same_file({.base = key, .head = key}));
}

bool InputComparer::same_names(const std::string& key) const {
  Sides<std::set<fs::path>> names;
  for (const Side side : both_sides) {
    std::error_code missing;
    for (const auto& item : fs::directory_iterator(revisions_->path_of(side, key), missing)) {
      const auto name = item.path().filename();
      if (name != "__pycache__" && name != ".pytest_cache" && name.extension() != ".dist-info") {
        names[side].insert(name);
      }
    }
  }
  return names.base == names.head;
}

/// These differ at every commit of a project whose version comes from git.
bool InputComparer::is_packaging_note(const fs::path& key) const {
  const auto folder = key.parent_path().extension();
  if (folder == ".dist-info" || folder == ".egg-info") {
    return std::ranges::contains(distribution_notes, key.filename().string());
  }
  return is_version_module(key) &&
         std::ranges::none_of(revisions_->changed(), [&](const fs::path& changed) {
           return changed.filename() == key.filename();
         });
}

}  // namespace rlbench::observe
