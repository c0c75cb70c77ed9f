#include "lib/builds/shared_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "lib/files/files.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/text/digest.hpp"
#include "lib/text/paths.hpp"

namespace rlbench::builds {
namespace {

cache::CacheLease lease_idle_copy(const cache::Cache& cache, const std::string& key) {
  for (int copy = 0;; ++copy) {
    if (auto lease = cache::CacheLease::use_if_idle(
            cache.root() / cache::part::shared / text::short_digest(key + std::to_string(copy)))) {
      lease->unlock();
      return *std::move(lease);
    }
  }
}

bool is_unchanged(const std::filesystem::path& copy, const std::filesystem::path& original) {
  const auto state_of = [](const std::filesystem::path& file) {
    std::error_code missing;
    return std::tuple(file_size(file, missing), last_write_time(file, missing),
                      status(file, missing).permissions());
  };
  return state_of(copy) == state_of(original);
}

}  // namespace

SharedFiles::SharedFiles(const cache::Cache& cache, std::filesystem::path work_tree,
                         std::vector<std::string> paths)
    : cache_root_(cache.root()),
      work_tree_(std::move(work_tree)),
      paths_(std::move(paths)),
      lease_(lease_idle_copy(cache, fmt::format("{} {}", work_tree_.string(), paths_))) {}

void SharedFiles::add_to(const std::filesystem::path& checkout) {
  added_.clear();
  files::make_directories(lease_.path());
  for (const std::filesystem::path path : paths_) {
    // A link of the revision's own may lead out of the checkout.
    const auto parent = weakly_canonical(checkout / path.parent_path());
    if (text::is_within(parent, checkout)) {
      files::make_directories(parent);
      add(checkout, path, {});
    }
  }
  const std::set wanted(std::from_range, added_ | std::views::transform(&Added::copy));
  for (const auto& item : std::filesystem::directory_iterator(lease_.path())) {
    if (!wanted.contains(item.path())) {
      remove(item.path());
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): folders nest
void SharedFiles::add(const std::filesystem::path& checkout, const std::filesystem::path& relative,
                      std::set<std::filesystem::path> outer_folders) {
  const auto original = work_tree_ / relative;
  const auto target = checkout / relative;
  const auto there = symlink_status(target);
  std::error_code broken;
  if (const auto leads_to = link_target(checkout, relative); !leads_to.empty()) {
    if (!exists(there)) {
      create_symlink(leads_to, target);
      added_.push_back({.path = target});
    }
  } else if (is_regular_file(original, broken) && !exists(there)) {
    add_file(target, relative);
  } else if (is_directory(original, broken) && (!exists(there) || is_directory(there)) &&
             canonical(original) != cache_root_ &&
             outer_folders.insert(canonical(original)).second) {
    if (create_directory(target)) {
      added_.push_back({.path = target});
    }
    for (const auto& item : std::filesystem::directory_iterator(original)) {
      add(checkout, relative / item.path().filename(), outer_folders);
    }
  }
}

void SharedFiles::add_file(const std::filesystem::path& target,
                           const std::filesystem::path& relative) {
  const auto original = work_tree_ / relative;
  // No edit of the original can keep the time of its last change of status.
  struct stat status{};
  ::stat(original.c_str(), &status);
  const auto copy = lease_.path() /
                    text::short_digest(fmt::format("{} {}.{}", relative.string(),
                                                   status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
  if (!is_unchanged(copy, original)) {
    process::wait_for({}, process::Clock::now());  // This throws after Ctrl-C.
    remove(copy);
    copy_file(original, copy);
    last_write_time(copy, last_write_time(original));
  }
  create_hard_link(copy, target);
  added_.push_back({.path = target, .copy = copy, .original = original});
}

std::filesystem::path SharedFiles::link_target(const std::filesystem::path& checkout,
                                               const std::filesystem::path& relative) const {
  std::error_code ignored;
  const auto original = work_tree_ / relative;
  auto written = read_symlink(original, ignored);
  if (written.empty()) {
    return {};
  }
  const auto inside =
      (original.parent_path() / written).lexically_normal().lexically_relative(work_tree_);
  const auto is_shared = [&](const std::string& path) { return text::is_within(inside, path); };
  if (!inside.empty() && *inside.begin() != ".." &&
      equivalent(original, work_tree_ / inside, ignored) &&
      (std::ranges::any_of(paths_, is_shared) || exists(checkout / inside, ignored))) {
    return written.is_absolute() ? checkout / inside : written;
  }
  // The Python of a virtual environment finds its library by where its link leads.
  return relative.parent_path().filename() == "bin" &&
                 relative.filename().string().starts_with("python")
             ? canonical(original, ignored)
             : std::filesystem::path();
}

void SharedFiles::take_out() {
  for (const auto& [path, copy, original] : std::views::reverse(added_)) {
    std::error_code kept;
    if (copy.empty() ? !is_regular_file(symlink_status(path, kept))
                     : equivalent(path, copy, kept) && is_unchanged(copy, original)) {
      remove(path, kept);
    }
  }
  added_.clear();
}

}  // namespace rlbench::builds
