#include "lib/cache/lease.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <string>
#include <system_error>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/process/interrupt.hpp"

namespace rlbench::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lock_suffix = ".rlbench-gate";

fs::path write_lock_file(fs::path folder) { return folder += lock_suffix; }
fs::path use_file(fs::path folder) { return folder += ".rlbench-use"; }

files::Descriptor open_lock(const fs::path& file) {
  const auto action = fmt::format("create '{}'", file.string());
  files::Descriptor lock(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) {
    throw os_error(action);
  }
  return lock;
}

bool try_lock(const files::Descriptor& lock, int kind) {
  if (::flock(lock.get(), kind | LOCK_NB) == 0) {
    return true;
  }
  if (errno != EWOULDBLOCK) {
    throw Error(os_error("lock a file in the cache").what(),
                "set RLBENCH_CACHE_DIR to a folder on a local disk");
  }
  return false;
}

/// Closed unless it got through.
files::Descriptor try_write_lock(const fs::path& folder) {
  const auto file = write_lock_file(folder);
  auto write_lock = open_lock(file);
  // Its last holder may have deleted it since it was opened, and then it excludes nobody.
  struct stat held{};
  struct stat named{};
  if (try_lock(write_lock, LOCK_EX) && ::fstat(write_lock.get(), &held) == 0 &&
      ::stat(file.c_str(), &named) == 0 && held.st_ino == named.st_ino) {
    return write_lock;
  }
  return {};
}

/// A part of the cache is for its user alone: it holds copies of untracked files.
void make_part(const fs::path& part) {
  files::make_directories(part);
  std::error_code not_ours;
  fs::permissions(part, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                  not_ours);
}

void note_use(const fs::path& folder) {
  std::error_code ignored;
  fs::last_write_time(use_file(folder), fs::file_time_type::clock::now(), ignored);
}

void make_deletable(const fs::path& folder) {
  std::error_code ignored;
  const auto unlock = [&](const fs::path& path) {
    if (fs::is_directory(fs::symlink_status(path, ignored))) {
      fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
    }
  };
  unlock(folder);
  for (fs::recursive_directory_iterator item(folder, ignored), end; item != end;
       item.increment(ignored)) {
    unlock(item->path());
  }
}

}  // namespace

CacheLease::CacheLease(fs::path folder, files::Descriptor write_lock)
    : folder_(std::move(folder)),
      write_lock_(std::move(write_lock)),
      use_(open_lock(use_file(folder_))) {
  try_lock(use_, LOCK_SH);
}

CacheLease CacheLease::lock(const fs::path& folder) {
  make_part(folder.parent_path());
  constexpr double nap_seconds = 0.02;
  while (true) {
    if (auto write_lock = try_write_lock(folder)) {
      CacheLease lease(folder, std::move(write_lock));
      note_use(folder);
      return lease;
    }
    process::wait_for({}, process::after(nap_seconds));
  }
}

std::optional<CacheLease> CacheLease::lock_if_idle(const fs::path& folder) {
  if (auto write_lock = try_write_lock(folder)) {
    if (CacheLease lease(folder, std::move(write_lock)); lease.alone()) {
      return lease;
    }
  }
  return std::nullopt;
}

std::optional<CacheLease> CacheLease::use_if_idle(const fs::path& folder) {
  make_part(folder.parent_path());
  auto lease = lock_if_idle(folder);
  if (lease) {
    note_use(folder);
  }
  return lease;
}

std::vector<fs::path> CacheLease::list(const fs::path& part) {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (fs::directory_iterator item(part, ignored), end; item != end; item.increment(ignored)) {
    const auto name = item->path().stem();
    if (item->path().extension() == lock_suffix && !name.string().starts_with('.')) {
      folders.push_back(part / name);
    }
  }
  return folders;
}

std::vector<fs::path> CacheLease::paths(const fs::path& folder) {
  return {folder, write_lock_file(folder), use_file(folder)};
}

fs::file_time_type CacheLease::last_use(const fs::path& folder) {
  std::error_code ignored;
  return fs::last_write_time(use_file(folder), ignored);
}

bool CacheLease::alone() const {
  const bool result = try_lock(use_, LOCK_EX);
  try_lock(use_, LOCK_SH);
  return result;
}

bool CacheLease::erase() noexcept {
  try {
    if (!remove_folder(folder_)) {
      return false;
    }
    fs::remove(use_file(folder_));
    fs::remove(write_lock_file(folder_));
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

Scratch::Scratch(const fs::path& part) : lease_(lease_new_folder(part)) {}

CacheLease lease_new_folder(const fs::path& part) {
  make_part(part);
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  ::gmtime_r(&now, &utc);
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%Y%m%d-%H%M%S", &utc);
  for (int number = 0;; ++number) {
    const auto folder = part / fmt::format("{}-{}-{}", time.data(), ::getpid(), number);
    if (fs::exists(folder)) {
      continue;
    }
    if (auto lease = CacheLease::lock_if_idle(folder)) {
      files::make_directories(folder);
      return *std::move(lease);
    }
  }
}

bool remove_folder(const fs::path& folder) noexcept {
  try {
    std::error_code failure;
    // First the mark of completeness, so that a deletion cut short is not taken for an entry.
    if (!fs::is_symlink(folder, failure)) {
      fs::remove(folder / completion_mark, failure);
    }
    fs::remove_all(folder, failure);
    if (failure) {
      make_deletable(folder);
      fs::remove_all(folder, failure);
    }
    return !failure;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace rlbench::cache
