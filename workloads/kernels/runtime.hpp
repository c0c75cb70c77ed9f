#pragma once

// The GPU kernels. Spans of device memory go in, and the results are written to other such spans:
// trees.hpp has segment trees, estimator.hpp value estimates, and rows.hpp padding and gathering.

// This header is all that the kernels' host code needs of a GPU. A program links one
// implementation: cuda/, absent/ where there is no nvcc, or the emulator of the tests. Work goes to
// the default stream of the calling thread's device, in order, and a failure throws
// std::runtime_error.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace rlbench::kernels::runtime {

enum class Memory : std::uint8_t {
  device,
  pinned,  ///< Host memory that the device can copy while the host goes on.
};

/// Whether this program was built with the kernels.
[[nodiscard]] bool built();

/// Says why there is no GPU, or returns nothing if there is one. Throws if a driver is there but
/// does not work.
[[nodiscard]] std::optional<std::string> why_no_device();

/// The ordinal of the calling thread's GPU among the visible ones.
[[nodiscard]] int current_device();

[[nodiscard]] std::string describe_device();

/// Allocates uninitialised memory, aligned to 256 bytes.
[[nodiscard]] void* allocate(std::size_t bytes, Memory memory);

/// Frees memory from `allocate`, once the queued work has finished.
void release(void* address, Memory memory) noexcept;

/// Queues a copy between any two kinds of memory.
void copy(void* to, const void* from, std::size_t bytes);

/// Waits for the queued work.
void synchronize();

/// The device's time for the work that `queue` queues, between two events.
[[nodiscard]] double seconds_of(const std::function<void()>& queue);

/// Queues `kernel` on `blocks` blocks, at least one. It is defined for the kernels in
/// instances.hpp.
template <typename Kernel>
void enqueue(const Kernel& kernel, int blocks);

}  // namespace rlbench::kernels::runtime
