#pragma once

// The public interface for writing benchmarks. See docs/writing-a-benchmark.md.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace rlbench {

/// What a benchmark's body sees. The body sets up, untimed, and then calls `measure` once.
class State {
 public:
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  State(State&&) = delete;
  State& operator=(State&&) = delete;
  virtual ~State() = default;

  /// The seed, which is equal in the two processes of a pair. Draw all randomness from it.
  [[nodiscard]] virtual std::uint64_t seed() const = 0;

  /// The entry of `Description::params` that this process serves; empty when there are none.
  [[nodiscard]] virtual const std::string& param() const = 0;

  /// The assigned devices, the primary one first: "cpu", "cuda:0", ... Fake GPUs are "cpu" several
  /// times. When GPUs are in use, the harness drains them around every round, and skips a body that
  /// got no GPU from `devices` or `worker_devices`.
  [[nodiscard]] virtual const std::vector<std::string>& devices() const = 0;

  /// The devices for each worker that the benchmark starts, such as a collector's.
  [[nodiscard]] virtual const std::vector<std::string>& worker_devices() const = 0;

  /// Whether the benchmark should start no threads. If so, the body is allowed only one core.
  [[nodiscard]] virtual bool local() const = 0;

  /// On a GPU, times a round between two events on `stream` of the primary one, not by the wall
  /// clock. Use it for calls that only queue work there. Null is the default stream.
  virtual void time_with_events(void* stream) = 0;

  /// Sets how much work one call does. Revisions that differ in this are compared per item.
  virtual void set_items(std::int64_t count, std::string unit) = 0;

  /// Sets a function to run before each round, untimed. A round is then a single call.
  virtual void before_round(std::function<void()> prepare) = 0;

  /// Sets a function that waits for queued device work, run before the clock starts and stops.
  virtual void set_drain(std::function<void()> drain) = 0;

  /// Sets a function that hashes the first call's output, untimed. Reports say if revisions differ.
  virtual void set_digest(std::function<std::uint64_t()> digest_of_output) = 0;

  /// Leaves the body, and reports that the benchmark cannot run here.
  [[noreturn]] virtual void skip(const std::string& reason) = 0;

  /// Times `call` for as many rounds as the driver asks, then returns.
  template <typename Call>
  void measure(Call call) {
    serve([&call](std::int64_t iterations) {
      for (; iterations > 0; --iterations) {
        call();
      }
    });
  }

 private:
  virtual void serve(const std::function<void(std::int64_t)>& repeat) = 0;
};

/// Names a benchmark. Its fullname is "group::name", followed by "[param]" for each of `params`.
struct Description {
  std::string group;
  std::string name;
  std::vector<std::string> params = {};  // NOLINT(readability-redundant-member-init): optional
  /// The tag "slow" leaves the benchmark out unless --all or -k asks for it.
  std::vector<std::string> tags = {};  // NOLINT(readability-redundant-member-init): optional
};

/// Registers a benchmark. Define one at namespace scope.
class Benchmark {
 public:
  Benchmark(const Description& description, const std::function<void(State&)>& body);
};

/// Hashes bytes for `State::set_digest`. Pass the result as `previous` to take in more.
[[nodiscard]] std::uint64_t digest(std::span<const std::byte> bytes, std::uint64_t previous = 0);

/// Stops the compiler from removing the work that produced `value`.
template <typename Value>
void keep(const Value& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

/// Serves the registered benchmarks to rlbench. Return its result from main().
[[nodiscard]] int serve();

/// What this build of a worker can do.
struct Support {
  /// Whether the worker can use CUDA. If not, a run that asks for a GPU ends with an error.
  bool cuda = false;
  /// A check that is called before a run on a GPU. If it throws, as for a driver too old for the
  /// kernels, the run ends with that error, where otherwise every benchmark would fail.
  std::function<void()> try_gpu = {};  // NOLINT(readability-redundant-member-init): optional
};

[[nodiscard]] int serve(const Support& support);

}  // namespace rlbench
