// A GPU on the host, for the kernels' own code. As on a real one, work runs some time after it is
// queued, blocks and the threads of a phase run in no particular order, and new memory holds
// rubbish. Each allocation has its exact size, so that AddressSanitizer sees any access beyond it.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <mutex>
#include <new>
#include <numeric>
#include <random>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "workloads/kernels/runtime.hpp"

namespace rlbench::kernels::runtime {
namespace {

constexpr std::align_val_t alignment{256};
// As a float it is a NaN, as an index -1, and as a bool invalid.
constexpr int rubbish = 0xff;
constexpr std::size_t longest_queue = 64;

struct Stream {
  std::mutex mutex;
  std::vector<std::function<void(std::mt19937&)>> queue;
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat

  void drain() {
    for (const auto& work : std::exchange(queue, {})) {
      work(random);
    }
  }
};

Stream& stream() {
  static Stream only;
  return only;
}

void defer(std::function<void(std::mt19937&)> work) {
  const std::scoped_lock lock(stream().mutex);
  if (stream().queue.size() == longest_queue) {
    stream().drain();
  }
  stream().queue.push_back(std::move(work));
}

std::vector<int> shuffled(int count, std::mt19937& random) {
  std::vector<int> order(static_cast<std::size_t>(count));
  std::ranges::iota(order, 0);
  std::ranges::shuffle(order, random);
  return order;
}

template <typename Value>
struct Locals {
  std::vector<Value> all;
  const int* running;

  Value& operator[](int thread) {
    if (thread != *running) {
      throw std::logic_error("a thread reached for the locals of another");
    }
    return all[static_cast<std::size_t>(thread)];
  }
};

/// What launch.hpp promises a kernel.
class Block {
 public:
  Block(int index, int threads, std::mt19937& random)
      : index_(index), threads_(threads), random_(&random) {}

  [[nodiscard]] std::int64_t index() const { return index_; }

  template <typename Work>
  void each(const Work& work) {
    for (const int thread : shuffled(threads_, *random_)) {
      running_ = thread;
      work(thread);
    }
    running_ = -1;
  }

  template <typename Value>
  [[nodiscard]] Locals<Value> locals() const {
    Locals<Value> values{.all = std::vector<Value>(static_cast<std::size_t>(threads_)),
                         .running = &running_};
    std::memset(values.all.data(), rubbish, values.all.size() * sizeof(Value));
    return values;
  }

  /// In place of cub::BlockScan. It groups the operands as a tree, so `op` must be associative.
  template <typename Value, typename Operator>
  Value scan(Locals<Value>& locals, Value first, Operator op) const {
    Value* values = locals.all.data();
    for (int distance = 1; distance < threads_; distance *= 2) {
      for (int thread = threads_ - 1; thread >= distance; --thread) {
        values[thread] = op(values[thread - distance], values[thread]);
      }
    }
    const Value total = values[threads_ - 1];
    for (int thread = threads_ - 1; thread > 0; --thread) {
      values[thread] = op(first, values[thread - 1]);
    }
    values[0] = first;
    return total;
  }

 private:
  int index_;
  int threads_;
  std::mt19937* random_;
  int running_ = -1;
};

}  // namespace

bool built() { return true; }
std::optional<std::string> why_no_device() { return std::nullopt; }
int current_device() { return 0; }
std::string describe_device() { return "the emulator, on the host"; }

void* allocate(std::size_t bytes, Memory /*memory*/) {
  return std::memset(::operator new(bytes, alignment), rubbish, bytes);
}

// NOLINTNEXTLINE(bugprone-exception-escape): a kernel throws only for lack of memory
void release(void* address, Memory /*memory*/) noexcept {
  synchronize();
  ::operator delete(address, alignment);
}

void copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) {
    defer([=](std::mt19937&) { std::memcpy(to, from, bytes); });
  }
}

void synchronize() {
  const std::scoped_lock lock(stream().mutex);
  stream().drain();
}

double seconds_of(const std::function<void()>& queue) {
  synchronize();
  const auto start = std::chrono::steady_clock::now();
  queue();
  synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <typename Kernel>
void enqueue(const Kernel& kernel, int blocks) {
  // CUDA's limits on a launch.
  static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 4096);
  static_assert(Kernel::threads >= 1 && Kernel::threads <= 1024);
  if (blocks < 1) {
    throw std::runtime_error("cannot launch a kernel: invalid configuration argument");
  }
  defer([kernel, blocks](std::mt19937& random) {
    for (const int index : shuffled(blocks, random)) {
      Block block(index, Kernel::threads, random);
      kernel(block);
    }
  });
}

}  // namespace rlbench::kernels::runtime

#include "apps/gpu_check/baseline_instances.hpp"
#include "workloads/kernels/instances.hpp"
