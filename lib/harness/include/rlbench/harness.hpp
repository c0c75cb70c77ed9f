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

  /// Equal in the two processes of a pair. Draw all randomness from it.
  [[nodiscard]] virtual std::uint64_t seed() const = 0;

  /// The one of `Description::params` that this process serves; empty when there are none.
  [[nodiscard]] virtual const std::string& param() const = 0;

  /// The devices that the driver assigned, the primary one first: "cpu", "cuda:0", ... Fake GPUs
  /// are "cpu" several times. When GPUs are in use, the harness drains them around every round,
  /// and skips a body that learns of none from this or the next.
  [[nodiscard]] virtual const std::vector<std::string>& devices() const = 0;

  /// The same for each worker that the benchmark starts, such as a collector's.
  [[nodiscard]] virtual const std::vector<std::string>& worker_devices() const = 0;

  /// The benchmark should start no threads. The body starts with one core allowed.
  [[nodiscard]] virtual bool local() const = 0;

  /// On a GPU, times a round between two events on `stream` of the primary one, not by the wall
  /// clock. For calls that only queue work there. Null is the default stream.
  virtual void time_with_events(void* stream) = 0;

  /// How much work one call does. When that changes between revisions they are compared per item.
  virtual void set_items(std::int64_t count, std::string unit) = 0;

  /// Runs before each round, untimed. A round is then a single call.
  virtual void before_round(std::function<void()> prepare) = 0;

  /// Runs before the clock starts and before it stops, to wait for work queued on a device.
  virtual void set_drain(std::function<void()> drain) = 0;

  /// Asked, untimed, after the first call. Reports say so when revisions answer differently.
  virtual void set_digest(std::function<std::uint64_t()> digest_of_output) = 0;

  /// Leaves the body: the benchmark cannot run here.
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

/// The fullname is "group::name", with "[param]" after it for each of `params`.
struct Description {
  std::string group;
  std::string name;
  std::vector<std::string> params = {};  // NOLINT(readability-redundant-member-init): optional
  /// "slow" leaves the benchmark out unless --all or -k asks for it.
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
  /// Without it, a run that asks for a GPU ends with an error.
  bool cuda = false;
  /// Called before such a run. If it throws, as for a driver that is too old for the kernels, the
  /// run ends with that error, where otherwise every benchmark would fail.
  std::function<void()> try_gpu = {};  // NOLINT(readability-redundant-member-init): optional
};

[[nodiscard]] int serve(const Support& support);

}  // namespace rlbench
