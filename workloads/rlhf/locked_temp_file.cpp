#include "workloads/rlhf/locked_temp_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdio>
#include <string>
#include <system_error>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"

namespace rlbench::rlhf {
namespace {

namespace fs = std::filesystem;

constexpr const char* suffix = ".draft";
constexpr int open_flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;

/// A temporary file's name is only ever removed by the holder of its lock. So a lock counts only
/// if, once it is held, the name still leads to the locked file.
bool is_named(const files::Descriptor& file, const fs::path& path) {
  struct stat held{};
  struct stat named{};
  return ::fstat(file.get(), &held) == 0 && ::lstat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

void delete_abandoned(const fs::path& folder, const std::string& ending) {
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    const fs::path& path = entry->path();
    if (path.native().ends_with(ending)) {
      const files::Descriptor file(::open(path.c_str(), open_flags));
      if (file && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0 && is_named(file, path)) {
        ::unlink(path.c_str());
      }
    }
  }
}

files::Descriptor lock(const fs::path& path) {
  while (true) {
    files::Descriptor file(::open(path.c_str(), open_flags | O_CREAT, 0666));
    if (!file) {
      const int cause = errno;
      throw os_error(fmt::format("write '{}'", path.string()), cause);
    }
    if (::flock(file.get(), LOCK_EX) != 0) {
      if (const int cause = errno; cause != EINTR) {
        throw Error(os_error(fmt::format("lock '{}'", path.string()), cause).what(),
                    "choose a cache folder on a file system that supports flock");
      }
    } else if (is_named(file, path)) {
      if (::lseek(file.get(), 0, SEEK_END) == 0) {
        return file;
      }
      // Its writer was killed. Truncating it instead would make ext4 flush the new content.
      if (::unlink(path.c_str()) != 0) {
        const int cause = errno;
        throw os_error(fmt::format("delete '{}'", path.string()), cause);
      }
    }
  }
}

}  // namespace

LockedTempFile::LockedTempFile(fs::path target)
    : target_(std::move(target)), path_(target_.native() + suffix) {
  const fs::path folder = fs::absolute(target_).parent_path();
  files::make_directories(folder);
  delete_abandoned(folder, target_.extension().native() + suffix);
  file_ = lock(path_);
}

LockedTempFile::~LockedTempFile() {
  if (!published_ && is_named(file_, path_)) {
    ::unlink(path_.c_str());
  }
  // Closing is not enough: a mapping of the file, or a forked child, would keep the lock.
  ::flock(file_.get(), LOCK_UN);
}

void LockedTempFile::publish() {
  if (!is_named(file_, path_)) {
    throw Error(fmt::format("'{}' was deleted while it was being written", path_.string()),
                "run again");
  }
  if (std::rename(path_.c_str(), target_.c_str()) != 0) {
    const int cause = errno;
    throw os_error(fmt::format("write '{}'", target_.string()), cause);
  }
  published_ = true;
}

}  // namespace rlbench::rlhf
