#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "test/workloads/collectors/toy_workers.hpp"
#include "workloads/envs/cheetah_run.hpp"
#include "workloads/replay/buffer.hpp"
#include "workloads/trajectories/layout.hpp"

namespace rlbench::collectors {
namespace {

using Catch::Matchers::ContainsSubstring;
using test::Integers;
using test::integers;
using trajectories::Format;

constexpr std::int64_t apart = 1'000'000;

std::vector<test::Toy> toys_of(const Integers& lengths) {
  std::vector<test::Toy> toys;
  for (const std::int64_t length : lengths) {
    toys.push_back({.length = length, .label = std::ssize(toys) * apart});
  }
  return toys;
}

/// Requires whole episodes of the toys of `lengths`, and returns the clock at the start of each.
Integers whole_episodes(const Record& cat, const Integers& lengths) {
  const Integers offsets = trajectories::episode_offsets(cat);
  const Integers clocks = integers(cat, "clock");
  const Integers done = test::flags(cat, "next.done");
  Integers starts;
  for (std::size_t episode = 0; episode + 1 < offsets.size(); ++episode) {
    const auto first = static_cast<std::size_t>(offsets[episode]);
    const auto end = static_cast<std::size_t>(offsets[episode + 1]);
    const std::int64_t start = clocks[first];
    REQUIRE(start % 100 == 0);
    REQUIRE(std::cmp_equal(end - first, lengths.at(static_cast<std::size_t>(start / apart))));
    REQUIRE(done[end - 1] == 1);
    for (std::size_t frame = first; frame < end; ++frame) {
      REQUIRE(clocks[frame] == start + static_cast<std::int64_t>(frame - first));
    }
    starts.push_back(start);
  }
  return starts;
}

TEST_CASE("whole-episode batches agree with those recorded from TorchRL") {
  const auto recorded = nlohmann::json::parse(
      std::ifstream(RLBENCH_TEST_DIR "/workloads/collectors/torchrl_trajectories.json"));
  REQUIRE(recorded.at("cases").size() > 1);
  for (const auto& expected : recorded.at("cases")) {
    const auto format = trajectories::parse_format(expected.at("format").get<std::string>());
    const auto collector = test::make_collector(
        "single", toys_of(expected.at("lengths").get<Integers>()),
        {.frames_per_batch = expected.at("frames_per_batch").get<std::int64_t>(),
         .total_frames = expected.at("total_frames").get<std::int64_t>(),
         .trajs_per_batch = expected.at("trajs_per_batch").get<std::int64_t>(),
         .traj_format = format});
    REQUIRE_FALSE(expected.at("batches").empty());
    for (const auto& theirs : expected.at("batches")) {
      const Record ours = test::next(*collector);
      Integers steps = integers(ours, "next.clock");
      std::ranges::for_each(steps, [](std::int64_t& clock) { clock %= 100; });
      CHECK(ours.shape() == theirs.at("shape").get<Shape>());
      CHECK(test::ids(ours) == theirs.at("ids").get<Integers>());
      CHECK(steps == theirs.at("next_steps").get<Integers>());
      CHECK(test::flags(ours, "next.done") == theirs.at("next_done").get<Integers>());
      CHECK((ours.contains("collector.mask") ? test::flags(ours, "collector.mask") : Integers()) ==
            theirs.at("mask").get<Integers>());
    }
  }
}

TEST_CASE("every collector yields each completed episode once and whole, in either format") {
  const char* kind = GENERATE("single", "sync", "preempting", "async");
  const Format format = GENERATE(Format::cat, Format::padded);
  CAPTURE(kind, format);
  const Integers lengths{1, 7, 30};
  const auto collector = test::make_collector(
      kind, toys_of(lengths),
      {.frames_per_batch = 15, .total_frames = 3000, .trajs_per_batch = 4, .traj_format = format});
  std::map<std::int64_t, std::int64_t> next_start{{0, 0}, {1, apart}, {2, 2 * apart}};
  std::size_t last_size = 4;
  std::int64_t frames = 0;
  while (const auto batch = collector->next()) {
    REQUIRE(last_size == 4);
    const Record cat = format == Format::cat ? *batch : trajectories::unpad(*batch);
    const Integers starts = whole_episodes(cat, lengths);
    for (const std::int64_t start : starts) {
      REQUIRE(start == std::exchange(next_start.at(start / apart), start + 100));
    }
    last_size = starts.size();
    frames += cat.frames();
  }
  // All that may be missing is the episode that each environment was in.
  CHECK(frames >= collector->frames_delivered() - 6 - 29);
  CHECK(frames <= collector->frames_delivered());
}

TEST_CASE("the episodes left at the end make a short batch, and only the partial one is dropped") {
  const auto collector = test::make_collector(
      "single", {{.length = 2}}, {.frames_per_batch = 7, .total_frames = 7, .trajs_per_batch = 2});
  CHECK(integers(test::next(*collector), "clock") == Integers{0, 1, 100, 101});
  CHECK(integers(test::next(*collector), "clock") == Integers{200, 201});
  CHECK_FALSE(collector->next());
}

TEST_CASE("after a restart only new episodes are yielded, and they are whole") {
  const char* kind = GENERATE("single", "sync", "preempting", "async");
  CAPTURE(kind);
  const Integers lengths{2, 3};
  const auto collector =
      test::make_collector(kind, toys_of(lengths), {.frames_per_batch = 22, .trajs_per_batch = 3});
  std::int64_t highest = -1;
  for (std::uint64_t round = 0; round < 30; ++round) {
    const Record cat = test::next(*collector);
    REQUIRE(whole_episodes(cat, lengths).size() == 3);
    // Each round leaves a surplus, whose ids follow those yielded.
    REQUIRE(std::ranges::min(test::ids(cat)) > (round == 0 ? -1 : highest + 1));
    highest = std::ranges::max(test::ids(cat));
    collector->restart(round);
  }
}

TEST_CASE("a restart writes the episodes that an async worker has completed ahead") {
  const auto buffer = std::make_shared<replay::Buffer>(100);
  const auto collector =
      test::make_collector("async", toys_of({3}),
                           {.frames_per_batch = 4, .trajs_per_batch = 1, .replay_buffer = buffer});
  test::next(*collector);
  collector->restart(1);
  test::next(*collector);
  CHECK(whole_episodes(buffer->contents(), {3}) == Integers{0, 100, 300});
}

TEST_CASE("with a replay buffer, every collected frame goes there and batches are empty") {
  const char* kind = GENERATE("single", "sync", "preempting", "async");
  CAPTURE(kind);
  const auto buffer = std::make_shared<replay::Buffer>(1000);
  const auto collector = test::make_collector(
      kind, toys_of({3, 4}), {.frames_per_batch = 10, .total_frames = 50, .replay_buffer = buffer});
  while (const auto batch = collector->next()) {
    REQUIRE(batch->frames() == 0);
    REQUIRE(buffer->size() == collector->frames_delivered());
  }
  CHECK(buffer->size() >= 50);
  CHECK(std::ranges::min(test::ids(buffer->contents())) >= 0);
}

class WriteLog final : public replay::Sampler {
 public:
  explicit WriteLog(Integers& sizes) : sizes_(&sizes) {}
  Record sample(const replay::Storage& /*storage*/, std::int64_t /*count*/,
                envs::Random& /*random*/) override {
    return {};
  }
  void before_write(const replay::Storage& /*storage*/,
                    const replay::IncomingFrames& incoming) override {
    sizes_->push_back(incoming.frames());
  }

 private:
  Integers* sizes_;
};

TEST_CASE("with trajs_per_batch, a replay buffer gets whole episodes as they complete") {
  Integers writes;
  const auto buffer = std::make_shared<replay::Buffer>(replay::Storage::tensors(1000),
                                                       std::make_unique<WriteLog>(writes));
  const auto collector = test::make_collector("single", toys_of({2, 7}),
                                              {.frames_per_batch = 10,
                                               .trajs_per_batch = 50,
                                               .traj_format = Format::padded,
                                               .replay_buffer = buffer,
                                               .trajs_per_write = 3});
  test::next(*collector);
  CHECK(buffer->size() == 4);
  test::next(*collector);
  CHECK(whole_episodes(buffer->contents(), {2, 7}) == Integers{0, 100, apart, 200, 300, 400});
  CHECK(writes == Integers{4, 11, 2});
}

TEST_CASE("settings for whole episodes that make no sense are refused") {
  const auto make = [](const Settings& settings) {
    test::make_collector("single", {{}}, settings);
  };
  CHECK_THROWS_WITH(make({.frames_per_batch = 1, .traj_format = Format::cat}),
                    ContainsSubstring("traj_format"));
  CHECK_THROWS_WITH(make({.frames_per_batch = 1, .trajs_per_batch = 0}),
                    ContainsSubstring("trajs_per_batch is 0"));
  CHECK_THROWS_WITH(make({.frames_per_batch = 1, .trajs_per_batch = 1, .trajs_per_write = 1}),
                    ContainsSubstring("trajs_per_write"));
}

class WildPolicy final : public envs::Policy {
 public:
  void act(const envs::Frames& frames, std::size_t step) override {
    std::ranges::fill(frames.action(0, step), std::numeric_limits<double>::quiet_NaN());
  }
};

TEST_CASE("a simulation that diverges on a worker's thread reaches the caller") {
  const auto workers = [] {
    std::vector<Worker> two;
    two.emplace_back(envs::EnvBatch::single(std::make_unique<envs::CheetahRun>()));
    two.emplace_back(envs::EnvBatch::single(std::make_unique<envs::CheetahRun>()),
                     std::make_unique<WildPolicy>());
    return two;
  };
  const auto drain = [](Collector&& collector) {
    while (collector.next()) {
    }
  };
  const Settings settings{.frames_per_batch = 10, .trajs_per_batch = 1};
  CHECK_THROWS_WITH(drain(SyncCollector(workers(), settings)), ContainsSubstring("diverged"));
  CHECK_THROWS_WITH(drain(AsyncCollector(workers(), settings)), ContainsSubstring("diverged"));
}

}  // namespace
}  // namespace rlbench::collectors
