#pragma once

#include <linux/seccomp.h>
#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "lib/process/access.hpp"
#include "lib/process/call_filter.hpp"

namespace rlbench::process {

/// Turns the system calls that the filter has held up into accesses.
///
/// Python's hooks say what the next open of a thread is for. They do so by testing a path that no
/// machine has: /rlbench-import/PID for an import, and /rlbench-search/ for a search.
class CallReader {
 public:
  explicit CallReader(AccessLog& log) : log_(&log) {}

  void read(pid_t thread, const seccomp_data& call);

 private:
  /// What a thread's open is for. It also holds for the listing of the folder that was opened.
  struct Purpose {
    pid_t importer = 0;
    bool searches = false;
  };
  struct ThreadState {
    Purpose next;
    Purpose latest;
    /// Its program is yet to be noted.
    bool is_new = true;
    /// Its program lists folders as a matter of course, and does not say when it does.
    bool searches = false;
  };

  void note_program(pid_t thread, ThreadState& state);
  void read_entry(pid_t thread, const seccomp_data& call, const TracedCall& entry,
                  ThreadState& state);
  void read_open(Access access, std::uint64_t flags, ThreadState& state);
  void add_resolved(Access access);

  AccessLog* log_;
  std::map<pid_t, ThreadState> threads_;
};

}  // namespace rlbench::process
