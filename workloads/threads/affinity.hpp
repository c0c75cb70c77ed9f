#pragma once

#include <sched.h>

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

namespace rlbench::threads {

/// The cores that the calling thread may run on, in ascending order.
[[nodiscard]] std::vector<std::size_t> allowed_cores();

/// Keeps the calling thread on one core, then gives it its former cores back. Does nothing where
/// the thread may not use that core, or the system refuses: only speed depends on it.
class Pin {
 public:
  /// A set of cores, with room for the 8192 that Linux supports.
  using Mask = std::array<cpu_set_t, 8>;

  explicit Pin(std::size_t core) noexcept;
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  Pin(Pin&&) = delete;
  Pin& operator=(Pin&&) = delete;
  ~Pin();

 private:
  std::optional<Mask> former_;
};

}  // namespace rlbench::threads
