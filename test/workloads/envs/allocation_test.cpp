#include <mujoco/mujoco.h>

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <new>

#include "workloads/collectors/single_collector.hpp"
#include "workloads/envs/cheetah_run.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/envs/step_counter.hpp"

namespace {

std::atomic<int>& allocations() {
  static std::atomic<int> count = 0;
  return count;
}

}  // namespace

// Every tensor, view, string and container passes through these, on any thread.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations();
  return std::malloc(size == 0 ? 1 : size);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) {
    return memory;
  }
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace rlbench::envs {
namespace {

std::unique_ptr<Env> cheetah() {
  return std::make_unique<StepCounter>(std::make_unique<CheetahRun>(), 50);
}

int allocations_in(const auto& work) {
  mju_user_malloc = [](std::size_t size) {
    ++allocations();
    return std::aligned_alloc(64, (size + 63) / 64 * 64);
  };
  const int before = allocations();
  const auto result = work();
  mju_user_malloc = nullptr;
  return allocations() - before;
}

TEST_CASE("a rollout's steps and resets allocate nothing") {
  auto batch = GENERATE(&EnvBatch::serial, &EnvBatch::parallel)(cheetah, 3);
  RandomPolicy policy(batch.spec());
  const auto count = [&](std::int64_t steps) {
    return allocations_in([&] { return rollout(batch, policy, steps, OnDone::reset); });
  };
  count(1);  // LibTorch sets itself up.
  const int per_batch = count(1);
  CHECK(per_batch > 0);
  CHECK(count(300) == per_batch);
}

TEST_CASE("a collector's steps and resets allocate nothing") {
  const auto count = [](std::int64_t frames) {
    collectors::SingleCollector collector(collectors::Worker(EnvBatch::single(cheetah())),
                                          {.frames_per_batch = frames});
    return allocations_in([&] { return collector.next(); });
  };
  count(1);  // LibTorch sets itself up.
  const int per_batch = count(1);
  CHECK(per_batch > 0);
  CHECK(count(300) == per_batch);
}

}  // namespace
}  // namespace rlbench::envs
