#pragma once

// All that the kernels' host code needs of a GPU. A program links one implementation: cuda/,
// absent/ where there is no nvcc, or the emulator of the tests. Work goes to the default stream of
// the calling thread's device, in order, and a failure throws std::runtime_error.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace rlbench::kernels::runtime {

enum class Memory : std::uint8_t {
  device,
  pinned,  ///< On the host, where the device can copy it while the host goes on.
};

/// False in a build without kernels.
[[nodiscard]] bool built();

/// Nothing when there is a GPU. A driver that is there but does not work is a failure.
[[nodiscard]] std::optional<std::string> why_no_device();

/// Its ordinal among the visible GPUs.
[[nodiscard]] int current_device();

[[nodiscard]] std::string describe_device();

/// Uninitialised, and aligned to 256 bytes.
[[nodiscard]] void* allocate(std::size_t bytes, Memory memory);

/// Waits for the queued work first.
void release(void* address, Memory memory) noexcept;

/// Queues a copy between any two kinds of memory.
void copy(void* to, const void* from, std::size_t bytes);

/// Waits for the queued work.
void synchronize();

/// The device's time for the work that `queue` queues, between two events.
[[nodiscard]] double seconds_of(const std::function<void()>& queue);

/// Queues at least one block. Defined for the kernels in instances.hpp.
template <typename Kernel>
void enqueue(const Kernel& kernel, int blocks);

}  // namespace rlbench::kernels::runtime
