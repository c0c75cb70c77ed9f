#include "workloads/threads/pinned_thread_pool.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <chrono>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

namespace rlbench::threads {
namespace {

TEST_CASE("a pool does each item once per turn, whether its threads spin or sleep") {
  const std::size_t items = GENERATE(1U, 2U, 3U, 7U);
  PinnedThreadPool pool(items, items);
  CHECK(pool.threads() == std::min(items, allowed_cores().size()));
  std::vector<int> counts(items);
  int wrong_turns = 0;
  for (int turn = 1; turn <= 20'000; ++turn) {
    pool.for_each([&](std::size_t item) {
      if (turn % 100 == static_cast<int>(item)) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
      ++counts[item];
    });
    wrong_turns += std::ranges::count(counts, turn) == std::ssize(counts) ? 0 : 1;
  }
  CHECK(wrong_turns == 0);
}

TEST_CASE("each thread of a pool has a core of its own, and the caller gets its cores back") {
  const auto cores = allowed_cores();
  std::vector<std::vector<std::size_t>> seen(cores.size());
  PinnedThreadPool pool(cores.size(), cores.size());
  {
    const auto pin = pool.pin_caller();
    std::latch all_running(std::ssize(cores));
    pool.for_each([&](std::size_t item) {
      all_running.arrive_and_wait();
      seen[item] = allowed_cores();
    });
  }
  for (std::size_t item = 0; item < cores.size(); ++item) {
    CHECK(seen[item] == std::vector{cores[item]});
  }
  CHECK(allowed_cores() == cores);
}

TEST_CASE("a pool stays within the cores that it inherits") {
  const auto cores = allowed_cores();
  const Pin pin(cores.back());
  CHECK(PinnedThreadPool(4, 4).threads() == 1);
  const Pin elsewhere(cores.front());
  CHECK(allowed_cores() == std::vector{cores.back()});
}

TEST_CASE("an exception on another thread reaches the caller, and the pool goes on") {
  PinnedThreadPool pool(2, 2);
  if (pool.threads() < 2) {
    SKIP("needs two cores");
  }
  std::latch both_running(2);
  const auto fail = [&](std::size_t item) {
    both_running.arrive_and_wait();
    if (item == 1) {
      throw std::runtime_error("item 1 broke");
    }
  };
  CHECK_THROWS_WITH(pool.for_each(fail), "item 1 broke");
  CHECK_NOTHROW(pool.for_each([](std::size_t /*item*/) {}));
}

}  // namespace
}  // namespace rlbench::threads
