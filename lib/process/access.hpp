#pragma once

#include <sys/types.h>

#include <compare>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace rlbench::process {

/// What a process did with a path.
enum class Use : std::uint8_t {
  /// It asked whether the path exists, or for its size or type.
  test,
  read,
  run,
  list,
  /// A program that lists folders as a matter of course, such as git, listed this one.
  search,
  /// It made, emptied, replaced or changed the file. Appending does not count.
  write,
  /// It connected to a socket. The path is empty for a network address.
  connect,
  /// It began to accept connections.
  listen,
  /// It did something that the tracer cannot follow, which the path describes.
  unknown,
};

struct Access {
  /// The absolute path, with no symbolic link in it. A test keeps a link at the path's end.
  std::string path;
  Use use = Use::test;
  /// Whether the path existed at that moment.
  bool existed = false;
  pid_t thread = 0;
  /// The Python process that said that this access is part of an import, or 0.
  pid_t importer = 0;

  auto operator<=>(const Access&) const = default;
};

/// Gathers accesses from the threads of tracers.
class AccessLog {
 public:
  void add(const Access& access) {
    const std::scoped_lock lock(mutex_);
    if (seen_.insert(access).second) {
      accesses_.push_back(access);
    }
  }

  /// Returns the accesses since the last call, each once and in their order.
  [[nodiscard]] std::vector<Access> take() {
    const std::scoped_lock lock(mutex_);
    seen_.clear();
    return std::exchange(accesses_, {});
  }

 private:
  std::mutex mutex_;
  std::set<Access> seen_;
  std::vector<Access> accesses_;
};

}  // namespace rlbench::process
