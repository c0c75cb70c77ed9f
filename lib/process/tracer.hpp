#pragma once

// In: a process that is about to start. Out: an Access for each path that it, or anything that it
// starts, opens, runs, lists or tests for. This needs no privilege, and sees static programs too.

#include <thread>

#include "lib/files/descriptor.hpp"
#include "lib/process/access.hpp"

namespace rlbench::process {

/// Owns the thread that answers the traced calls of one Tree.
class Tracer {
 public:
  explicit Tracer(AccessLog& log);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  Tracer(Tracer&&) = delete;
  Tracer& operator=(Tracer&&) = delete;
  ~Tracer();

  /// Call this in the child, before its exec. Returns false if the kernel refuses.
  [[nodiscard]] bool attach() const noexcept;

 private:
  /// The child sends its filter's descriptor through these two sockets.
  files::Descriptor ours_;
  files::Descriptor theirs_;
  std::thread thread_;
};

/// Whether this kernel lets processes be traced. It needs Linux 5.5, and no other tracer in place.
[[nodiscard]] bool can_trace();

}  // namespace rlbench::process
