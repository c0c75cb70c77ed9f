#include "workloads/collectors/sync_collector.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <utility>

#include "test/workloads/collectors/toy_workers.hpp"
#include "workloads/envs/cheetah_run.hpp"
#include "workloads/envs/step_counter.hpp"

namespace rlbench::collectors {
namespace {

using Catch::Matchers::ContainsSubstring;
using test::Integers;
using test::integers;

std::vector<Worker> two_by_two() {
  std::vector<Worker> workers;
  workers.push_back(test::batched_worker({{.label = 10}, {.label = 20}}));
  workers.push_back(test::batched_worker({{.label = 30}, {.label = 40}}));
  return workers;
}

Record first_cheetah_batch() {
  std::vector<Worker> workers;
  for (int worker = 0; worker < 2; ++worker) {  // NOLINTNEXTLINE(performance-*): only two
    workers.emplace_back(envs::EnvBatch::single(
        std::make_unique<envs::StepCounter>(std::make_unique<envs::CheetahRun>(), 20)));
  }
  SyncCollector collector(std::move(workers), {.frames_per_batch = 100, .seed = 3});
  return test::next(collector);
}

TEST_CASE("a sync batch stacks the workers in order, rounding each one's steps up") {
  SyncCollector collector(two_by_two(), {.frames_per_batch = 5});
  const Record batch = test::next(collector);
  CHECK(batch.shape() == Shape{2, 2, 2});
  CHECK(integers(batch, "clock") == Integers{10, 11, 20, 21, 30, 31, 40, 41});
  CHECK(test::ids(batch) == Integers{0, 0, 1, 1, 2, 2, 3, 3});
  REQUIRE(collector.warnings().size() == 1);
  CHECK_THAT(collector.warnings()[0], ContainsSubstring("batches have 8"));
}

TEST_CASE("a concatenated sync batch joins the workers' steps in time") {
  SyncCollector collector(two_by_two(), {.frames_per_batch = 6},
                          {.concatenate = true, .frames_per_worker = {2, 4}});
  const Record batch = test::next(collector);
  CHECK(batch.shape() == Shape{2, 3});
  CHECK(integers(batch, "clock") == Integers{10, 30, 31, 20, 40, 41});
  CHECK(test::ids(batch) == Integers{0, 2, 2, 1, 3, 3});
}

TEST_CASE("sync workers differ from each other, and give the same batch on any number of cores") {
  const Record batch = first_cheetah_batch();
  CHECK(batch.shape() == Shape{2, 50});
  for (const char* key : {"action", "position"}) {
    const auto values = batch.values<double>(key);
    CHECK(values.front() != values[values.size() / 2]);
  }
  const threads::Pin pin(threads::allowed_cores().front());
  CHECK(test::same_transitions(first_cheetah_batch(), batch));
}

TEST_CASE(
    "a preempted worker's unfilled frames are masked zeros, and it goes on where it stopped") {
  // On one core the workers run in turn, so which of them is cut does not depend on timing.
  const threads::Pin pin(threads::allowed_cores().front());
  SyncCollector collector(test::toy_workers({{.label = 10}, {.length = 1, .label = 20}}),
                          {.frames_per_batch = 6, .total_frames = 8},
                          {.preemptive_threshold = 0.9});
  const Record first = test::next(collector);
  CHECK(test::flags(first, "collector.mask") == Integers{1, 1, 1, 1, 0, 0});
  CHECK(test::ids(first) == Integers{0, 0, 0, 1, -1, -1});
  CHECK(integers(first, "clock") == Integers{10, 11, 12, 20, 0, 0});
  CHECK(first.values<double>("action").back() == 0);
  CHECK(collector.frames_delivered() == 4);
  CHECK(integers(test::next(collector), "clock") == Integers{110, 0, 0, 120, 220, 320});
  CHECK_FALSE(collector.next());
}

TEST_CASE("preemption waits for its share of the workers") {
  const threads::Pin pin(threads::allowed_cores().front());
  const auto frames_with = [](double threshold) {
    SyncCollector collector(test::toy_workers({{}, {}, {}, {}}), {.frames_per_batch = 40},
                            {.preemptive_threshold = threshold});
    CHECK(test::next(collector).contains("collector.mask") == (threshold < 1));
    return collector.frames_delivered();
  };
  CHECK(frames_with(0) == 13);
  CHECK(frames_with(0.5) == 22);
  CHECK(frames_with(0.9) == 31);
  CHECK(frames_with(1) == 40);
  for (const double threshold : {-0.1, 1.1, std::nan("")}) {
    CHECK_THROWS_WITH(frames_with(threshold), ContainsSubstring("preemptive_threshold"));
  }
}

TEST_CASE("a sync collector refuses workers whose frames do not fit one batch") {
  const auto make = [](std::vector<Worker> workers, const Integers& shares) {
    const SyncCollector collector(std::move(workers), {.frames_per_batch = 6},
                                  {.frames_per_worker = shares});
  };
  CHECK_THROWS_WITH(make(two_by_two(), {2, 4}), ContainsSubstring("cannot be stacked"));
  CHECK_THROWS_WITH(make(two_by_two(), {6}), ContainsSubstring("frames_per_worker"));
  CHECK_THROWS_WITH(make(two_by_two(), {2, 2}), ContainsSubstring("frames_per_worker"));
  CHECK_THROWS_WITH(make(two_by_two(), {6, 0}), ContainsSubstring("0 frames"));
  auto unlike = two_by_two();
  unlike.push_back(test::batched_worker({{}}));
  CHECK_THROWS_WITH(make(std::move(unlike), {}), ContainsSubstring("worker 2"));
}

}  // namespace
}  // namespace rlbench::collectors
