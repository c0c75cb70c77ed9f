#pragma once

// In: a Command. Out: a Tree, which owns the process and all that it starts, can freeze them, and
// says how they ended and what they used. The tool starts every child here, from its main thread.

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/files/descriptor.hpp"
#include "lib/process/command.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/process/tracer.hpp"

namespace rlbench::process {

/// How a process ended, and what it and the children it waited for used.
struct Exit {
  int status = 0;
  /// The signal that ended it, or 0.
  int signal = 0;
  double cpu_seconds = 0;
  /// The run-queue delay of its first thread alone.
  double delay_seconds = 0;
  /// The highest resident size of any one of those processes. It is 0 unless it exceeds this
  /// process's own, which the kernel counts for every child.
  std::int64_t peak_bytes = 0;
  /// Whether any of them gave up its core of its own accord, other than to exit.
  bool slept = false;
  /// Other processes of its tree were still running, and were killed.
  bool left_others = false;

  [[nodiscard]] bool ok() const { return status == 0 && signal == 0; }
  /// Whether it ended as a shell does that cannot find or start a command.
  [[nodiscard]] bool lacks_command() const { return status == 126 || status == 127; }
  /// Completes a sentence: "exited with status 3".
  [[nodiscard]] std::string describe() const;
};

/// What a new process gets besides its command. A standard stream left at -1 is /dev/null.
struct StartOptions {
  int input = -1;
  int output = -1;
  int errors = -1;
  /// The descriptor that the process gets as `channel_number`.
  int channel = -1;
  /// The cores that the process may use; empty to inherit the caller's.
  std::vector<int> cores;
};

inline constexpr int channel_number = 3;

struct Pipe {
  files::Descriptor read;
  files::Descriptor write;
};

[[nodiscard]] Pipe make_pipe();

/// Has the kernel kill a process group, frozen or not, once the result is closed or this process
/// dies. It is for a group that a Tree's processes have made.
[[nodiscard]] Pipe tie_group(pid_t group);

/// Stops a process group, or lets it go on.
void set_group_frozen(pid_t group, bool frozen);

/// Owns a process and all that it starts. They end with this object, and the kernel kills the
/// process group, frozen or not, if this process dies first.
///
/// This process adopts orphans and ends them, so all its children must be started here, from one
/// thread.
class Tree {
 public:
  Tree(const Command& command, const StartOptions& options);
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  Tree(Tree&&) = delete;
  Tree& operator=(Tree&&) = delete;
  ~Tree();

  /// The first process, which leads the group.
  [[nodiscard]] pid_t id() const { return id_; }

  [[nodiscard]] Clock::time_point started() const { return started_; }

  /// Becomes readable when the first process has ended.
  [[nodiscard]] int exit_descriptor() const { return exited_.get(); }

  /// Stops the process group, or lets it go on. Processes that left it run on: if this process
  /// were killed, nothing would wake them.
  void set_frozen(bool frozen) const;

  /// Kills whatever still runs, and says how the first process ended.
  Exit end() noexcept;

 private:
  pid_t id_ = 0;
  Clock::time_point started_;
  files::Descriptor lifeline_;
  files::Descriptor exited_;
  std::unique_ptr<Tracer> tracer_;
  std::optional<Exit> exit_;
};

}  // namespace rlbench::process
