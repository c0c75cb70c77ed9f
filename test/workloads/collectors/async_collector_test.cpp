#include "workloads/collectors/async_collector.hpp"

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <chrono>
#include <latch>
#include <thread>

#include "test/workloads/collectors/toy_workers.hpp"

namespace rlbench::collectors {
namespace {

using test::Integers;
using test::integers;

TEST_CASE("an async batch is one worker's, and a slow worker holds up no other") {
  std::latch release(1);
  AsyncCollector collector(test::toy_workers({{.on_step = [&] { release.wait(); }}, {.label = 10}}),
                           {.frames_per_batch = 2});
  const Record first = test::next(collector);
  CHECK(first.shape() == Shape{2});
  CHECK(integers(first, "clock") == Integers{10, 11});
  CHECK(integers(test::next(collector), "clock") == Integers{12, 110});
  release.count_down();
}

TEST_CASE("async workers stay exactly one batch ahead of the requests") {
  std::atomic<int> steps = 0;
  const test::Toy counting{.on_step = [&] { ++steps; }};
  AsyncCollector collector(test::toy_workers({counting, counting}), {.frames_per_batch = 5});
  collector.wait_until_idle();
  CHECK(steps == 0);
  for (int taken = 1; taken <= 4; ++taken) {
    test::next(collector);
    collector.wait_until_idle();
    CHECK(steps == 5 * (taken + 2));
  }
}

TEST_CASE("an async collector starts no batch after its last") {
  int steps = 0;
  AsyncCollector collector(test::toy_workers({{.on_step = [&] { ++steps; }}}),
                           {.frames_per_batch = 5, .total_frames = 10});
  while (collector.next()) {
  }
  collector.wait_until_idle();
  CHECK(steps == 10);
}

TEST_CASE("destroying an async collector does not wait for the batch under way") {
  constexpr int batch = 20'000;
  int steps = 0;
  std::latch second_begun(1);
  const auto slow_in_second_batch = [&] {
    if (++steps == batch + 1) {
      second_begun.count_down();
    } else if (steps > batch) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };
  {
    AsyncCollector collector(test::toy_workers({{.on_step = slow_in_second_batch}}),
                             {.frames_per_batch = batch});
    test::next(collector);
    second_begun.wait();
  }
  CHECK(steps < 2 * batch);
}

}  // namespace
}  // namespace rlbench::collectors
