#include "lib/cache/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <system_error>

#include "lib/cache/size.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"

namespace rlbench::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t default_limit = std::uintmax_t{20} << 30U;
// Results cannot be made again, so they go last and keep this part of the limit in any case.
constexpr std::uintmax_t results_share = 10;

struct Item {
  std::string_view part;
  fs::path folder;
  fs::file_time_type last_use;
  std::uintmax_t bytes = 0;
};

bool is_conda(std::string_view name) {
  return name == part::environments || name == part::packages;
}

std::uintmax_t measure(std::string_view name, const fs::path& folder) {
  if (!is_conda(name)) {
    return disk_bytes(folder);
  }
  const auto note = files::try_read(folder / size_note).value_or("");
  if (const auto noted = note.ends_with('B') ? parse_size(note) : std::nullopt) {
    return *noted;
  }
  const auto bytes = disk_bytes(folder);
  std::ofstream(folder / size_note) << bytes << 'B';
  return bytes;
}

/// The MJCF models have no write lock: cmake/Models.cmake guards them with a lock file of its own.
bool is_models(const fs::path& folder) {
  const auto name = folder.filename().string();
  return folder.parent_path().filename() == part::downloads &&
         (name.starts_with("dm-control-") || name.starts_with("gymnasium-"));
}

std::vector<fs::path> models(const fs::path& root) {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(root / part::downloads, ignored)) {
    const auto folder = fs::path(item).replace_extension();
    if (item.path().extension() == ".lock" && is_models(folder) && fs::exists(folder, ignored)) {
      folders.push_back(folder);
    }
  }
  return folders;
}

bool evict_models(Item& item, Removal& removal) {
  const files::Descriptor lock(
      ::open((item.folder.string() + ".lock").c_str(), O_RDWR | O_CLOEXEC));
  if (!lock || ::lockf(lock.get(), F_TLOCK, 0) != 0) {
    removal.in_use.push_back(item.folder);
    return false;
  }
  if (!remove_folder(item.folder.string() + ".partial") || !remove_folder(item.folder)) {
    removal.failed.push_back(item.folder);
    return false;
  }
  item.bytes = 0;
  return true;
}

/// Every entry, in the order of eviction.
std::vector<Item> list_items(const fs::path& root) {
  std::vector<Item> items;
  for (const auto name : part::all) {
    for (const auto& folder : CacheLease::list(root / name)) {
      items.push_back({.part = name,
                       .folder = folder,
                       .last_use = CacheLease::last_use(folder),
                       .bytes = measure(name, folder)});
    }
  }
  for (const auto& folder : models(root)) {
    items.push_back({.part = part::downloads,
                     .folder = folder,
                     .last_use = fs::file_time_type::max(),  // Unknown, and they are small.
                     .bytes = disk_bytes(folder)});
  }
  std::ranges::sort(items, {}, [](const Item& item) {
    return std::pair(item.part == part::runs, item.last_use);
  });
  return items;
}

void remeasure_conda(std::vector<Item>& items) {
  for (auto& item : items) {
    if (std::error_code ignored; is_conda(item.part)) {
      fs::remove(item.folder / size_note, ignored);
      item.bytes = measure(item.part, item.folder);
    }
  }
}

std::uintmax_t total(const std::vector<Item>& items, std::string_view only = {}) {
  std::uintmax_t bytes = 0;
  for (const auto& item : items) {
    bytes += only.empty() || item.part == only ? item.bytes : 0;
  }
  return bytes;
}

bool is_leftover(const Item& item) {
  std::error_code ignored;
  if (item.part == part::builds || item.part == part::environments) {
    return !fs::exists(item.folder / completion_mark, ignored) &&
           !fs::exists(item.folder / failure_mark, ignored);
  }
  if (item.part == part::launcher) {  // A link to a checkout that may since have been deleted.
    return !fs::exists(item.folder / "src", ignored);
  }
  return item.part == part::scratch || !fs::exists(item.folder, ignored) ||
         fs::is_empty(item.folder, ignored);
}

/// Deletes the item unless it is in use. A leftover must still be one under the write lock.
bool evict(Item& item, Removal& removal, bool as_leftover = false) {
  if (is_models(item.folder)) {
    return evict_models(item, removal);
  }
  try {
    auto lease = CacheLease::lock_if_idle(item.folder);
    if (!lease) {
      removal.in_use.push_back(item.folder);
      return false;
    }
    if (as_leftover && !is_leftover(item)) {
      return false;
    }
    if (lease->erase()) {
      item.bytes = 0;
      return true;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): another user's entry, reported below
  }
  removal.failed.push_back(item.folder);
  return false;
}

}  // namespace

Cache Cache::open(const process::Environment& environment) {
  const auto variable = [&](std::string_view name) { return process::variable(name, environment); };
  fs::path root = variable("RLBENCH_CACHE_DIR");
  if (root.empty() && variable("XDG_CACHE_HOME").starts_with('/')) {
    root = fs::path(variable("XDG_CACHE_HOME")) / "rlbench";
  } else if (root.empty() && !variable("HOME").empty()) {
    root = fs::path(variable("HOME")) / ".cache" / "rlbench";
  } else if (root.empty()) {
    throw Error("there is no place for the cache: HOME is not set",
                "set RLBENCH_CACHE_DIR to a folder that you can write in");
  }
  const auto limit_text = variable("RLBENCH_CACHE_LIMIT");
  const auto limit = limit_text.empty() ? default_limit : parse_size(limit_text);
  if (!limit) {
    throw Error(fmt::format("RLBENCH_CACHE_LIMIT is '{}', which is not a size", limit_text),
                "give a number and a unit, such as 20G or 500M");
  }
  return Cache(root, *limit);
}

Cache::Cache(const fs::path& root, std::uintmax_t limit_bytes) : limit_bytes_(limit_bytes) {
  std::error_code failure;
  root_ = fs::weakly_canonical(fs::absolute(root), failure);
  if (failure) {
    throw os_error(fmt::format("open the cache '{}'", root.string()), failure.value());
  }
  if (!root_.has_filename()) {
    root_ = root_.parent_path();
  }
}

fs::path Cache::new_run_directory() {
  return runs_.emplace_back(lease_new_folder(root_ / part::runs)).path();
}

Usage Cache::usage() const {
  const auto items = list_items(root_);
  Usage usage{.limit_bytes = limit_bytes_};
  for (const auto name : part::all) {
    Usage::Part row{
        .name = std::string(name),
        .bytes = total(items, name),
        .entries = static_cast<std::size_t>(std::ranges::count(items, name, &Item::part))};
    usage.total_bytes += row.bytes;
    usage.parts.push_back(std::move(row));
  }
  return usage;
}

Removal Cache::trim() {
  auto items = list_items(root_);
  const auto before = total(items);
  Removal removal;
  const auto evict_one = [&](Item& item, Removal& outcome, bool as_leftover) {
    if (evict(item, outcome, as_leftover) && is_conda(item.part)) {
      remeasure_conda(items);
    }
  };
  for (auto& item : items) {
    if (Removal unfinished; is_leftover(item)) {
      evict_one(item, unfinished, true);
    }
  }
  for (auto& item : items) {
    const bool spared =
        item.part == part::runs && total(items, part::runs) <= limit_bytes_ / results_share;
    if (total(items) > limit_bytes_ && item.bytes > 0 && !spared) {
      evict_one(item, removal, false);
    }
  }
  removal.freed_bytes = before - std::min(before, total(items));
  return removal;
}

void Cache::evict_builds_unused_since(fs::file_time_type time) {
  for (const auto& folder : CacheLease::list(root_ / part::builds)) {
    if (auto lease = CacheLease::lock_if_idle(folder);
        lease && CacheLease::last_use(folder) < time) {
      lease->erase();
    }
  }
}

Removal Cache::clear(bool results_too) {
  auto items = list_items(root_);
  const auto before = total(items);
  Removal removal;
  for (auto& item : items) {
    if (results_too || item.part != part::runs) {
      evict(item, removal);
    }
  }
  remeasure_conda(items);
  removal.freed_bytes = before - std::min(before, total(items));
  return removal;
}

}  // namespace rlbench::cache
