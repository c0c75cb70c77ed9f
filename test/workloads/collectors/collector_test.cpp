#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <map>
#include <memory>
#include <stdexcept>

#include "lib/error/error.hpp"
#include "test/workloads/collectors/toy_workers.hpp"
#include "workloads/collectors/single_collector.hpp"

namespace rlbench::collectors {
namespace {

using Catch::Matchers::ContainsSubstring;
using test::Integers;
using test::integers;

TEST_CASE("a single collector continues episodes across batches, with a new id after each done") {
  SingleCollector collector(test::batched_worker({{.length = 2}, {.length = 3}}),
                            {.frames_per_batch = 6});
  const Record first = test::next(collector);
  const Record second = test::next(collector);
  CHECK(first.shape() == Shape{2, 3});
  CHECK(first.fields().back() == Field{.key = "collector.traj_ids", .dtype = Dtype::int64});
  CHECK(integers(first, "clock") == Integers{0, 1, 100, 0, 1, 2});
  CHECK(test::ids(first) == Integers{0, 0, 2, 1, 1, 1});
  CHECK(integers(second, "clock") == Integers{101, 200, 201, 100, 101, 102});
  CHECK(test::ids(second) == Integers{2, 4, 4, 3, 3, 3});
  CHECK(test::flags(second, "done") == Integers(6));
  CHECK(collector.warnings().empty());
}

TEST_CASE("a single collector rounds its steps up, and warns") {
  SingleCollector collector(test::batched_worker({{}, {}, {}}), {.frames_per_batch = 10});
  CHECK(test::next(collector).shape() == Shape{3, 4});
  REQUIRE(collector.warnings().size() == 1);
  CHECK_THAT(collector.warnings()[0], ContainsSubstring("batches have 12"));
}

TEST_CASE("a restart repeats the seeded actions in new episodes with new ids") {
  SingleCollector collector(test::batched_worker({{.length = 9}}),
                            {.frames_per_batch = 2, .seed = 4});
  const Record first = test::next(collector);
  collector.restart(4);
  const Record again = test::next(collector);
  CHECK(std::ranges::equal(again.bytes("action"), first.bytes("action")));
  CHECK(integers(again, "clock") == Integers{100, 101});
  CHECK(test::ids(again) == Integers{1, 1});
  collector.restart(5);
  CHECK_FALSE(std::ranges::equal(test::next(collector).bytes("action"), first.bytes("action")));
}

TEST_CASE("every collector gives each episode one id, and its frames once and in order") {
  const char* kind = GENERATE("single", "sync", "async");
  CAPTURE(kind);
  constexpr std::int64_t apart = 1'000'000;
  const auto collector = test::make_collector(
      kind, {{.length = 2}, {.length = 7, .label = apart}, {.length = 30, .label = 2 * apart}},
      {.frames_per_batch = 15, .total_frames = 3000});
  std::map<std::int64_t, std::int64_t> id_of_episode;
  std::map<std::int64_t, std::int64_t> episode_of_id;
  std::map<std::int64_t, std::int64_t> expected_clock{{0, 0}, {1, apart}, {2, 2 * apart}};
  while (const auto batch = collector->next()) {
    const Integers clocks = integers(*batch, "clock");
    const Integers ids = test::ids(*batch);
    const Integers done = test::flags(*batch, "next.done");
    for (std::size_t frame = 0; frame < clocks.size(); ++frame) {
      const std::int64_t episode = clocks[frame] / 100;
      REQUIRE(id_of_episode.emplace(episode, ids[frame]).first->second == ids[frame]);
      REQUIRE(episode_of_id.emplace(ids[frame], episode).first->second == episode);
      std::int64_t& expected = expected_clock.at(clocks[frame] / apart);
      REQUIRE(clocks[frame] == expected);
      expected = done[frame] == 1 ? (episode + 1) * 100 : expected + 1;
    }
  }
  CHECK(collector->frames_delivered() == 3000);
}

TEST_CASE("every collector ends with the whole batch that reaches total_frames") {
  const char* kind = GENERATE("single", "sync", "async");
  CAPTURE(kind);
  const auto collector =
      test::make_collector(kind, {{}, {}}, {.frames_per_batch = 4, .total_frames = 9});
  for (int batch = 0; batch < 3; ++batch) {
    CHECK(test::next(*collector).frames() == 4);
  }
  CHECK_FALSE(collector->next());
  CHECK_FALSE(collector->next());
  REQUIRE(collector->warnings().size() == 1);
  CHECK_THAT(collector->warnings()[0], ContainsSubstring("total_frames (9)"));
  CHECK_FALSE(test::make_collector(kind, {{}}, {.frames_per_batch = 4, .total_frames = 0})->next());
}

TEST_CASE("every collector throws a worker's exception, then and ever after") {
  const char* kind = GENERATE("single", "sync", "async");
  CAPTURE(kind);
  const auto fail_once = [steps = 0] mutable {
    if (++steps == 7) {
      throw std::runtime_error("the environment broke");
    }
  };
  const auto collector =
      test::make_collector(kind, {{}, {.on_step = fail_once}}, {.frames_per_batch = 4});
  const auto drain = [&] {
    while (collector->next()) {
    }
  };
  CHECK_THROWS_WITH(drain(), "the environment broke");
  CHECK_THROWS_WITH(collector->next(), "the environment broke");
}

TEST_CASE("with compact_obs every collector leaves the observations out of next") {
  const char* kind = GENERATE("single", "sync", "async");
  const auto collector =
      test::make_collector(kind, {{}}, {.frames_per_batch = 4, .compact_obs = true});
  const Record batch = test::next(*collector);
  CHECK_FALSE(batch.contains("next.clock"));
  CHECK(integers(batch, "clock") == Integers{0, 1, 2, 100});
  CHECK(test::flags(batch, "next.done") == Integers{0, 0, 1, 0});
}

TEST_CASE("every collector refuses empty batches and having no environment") {
  const char* kind = GENERATE("single", "sync", "async");
  CHECK_THROWS_AS(test::make_collector(kind, {{}}, {.frames_per_batch = 0}), Error);
  CHECK_THROWS_AS(test::make_collector(kind, {}, {.frames_per_batch = 1}), Error);
}

}  // namespace
}  // namespace rlbench::collectors
