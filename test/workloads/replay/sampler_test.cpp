#include <rapidcheck.h>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <fstream>
#include <limits>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "lib/error/error.hpp"
#include "test/workloads/replay/numbered_frames.hpp"
#include "workloads/replay/buffer.hpp"
#include "workloads/replay/prioritized_sampler.hpp"
#include "workloads/replay/slice_sampler.hpp"
#include "workloads/replay/uniform_sampler.hpp"

namespace rlbench::replay {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Json = nlohmann::json;

template <typename Kind, typename... Arguments>
Buffer buffer_with(std::int64_t capacity, Arguments... arguments) {
  return {Storage::tensors(capacity), std::make_unique<Kind>(arguments...)};
}

template <typename Value = float>
Buffer prioritized(std::int64_t capacity,
                   const Prioritization& settings = {.alpha = 1, .beta = 1}) {
  return buffer_with<PrioritizedSampler<Value>>(capacity, settings);
}

/// Number i must come up in proportion to `shares[i]`, within five standard deviations.
void check_shares(const Numbers& drawn, const std::vector<double>& shares) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  REQUIRE(std::ranges::max(drawn) < std::ssize(shares));
  for (std::size_t number = 0; number < shares.size(); ++number) {
    const double expected = static_cast<double>(drawn.size()) * shares[number] / total;
    const auto count = std::ranges::count(drawn, static_cast<std::int64_t>(number));
    CAPTURE(number, count, expected);
    CHECK(std::abs(static_cast<double>(count) - expected) <= 5 * std::sqrt(expected));
  }
}

/// By slot, for those that come up in a large sample.
template <typename Value = float>
std::map<std::int64_t, double> weights_of(Buffer& buffer) {
  const Record sample = buffer.sample(20'000);
  auto weight = sample.values<Value>("priority_weight").begin();
  std::map<std::int64_t, double> result;
  for (const std::int64_t slot : sample.values<std::int64_t>("index")) {
    result[slot] = *weight++;
  }
  return result;
}

TEST_CASE("uniform samples cover the filled slots evenly") {
  Buffer buffer(10);
  buffer.extend(numbered({7}));
  check_shares(column(buffer.sample(20'000)), std::vector(7, 1.0));
}

TEST_CASE("a pass without replacement gives each frame once, and the next has another order") {
  Buffer buffer = buffer_with<WithoutReplacementSampler>(30);
  buffer.extend(numbered({20}));
  const auto pass = [&](const Numbers& sizes) {
    Numbers drawn;
    for (const std::int64_t size : sizes) {
      const Record sample = buffer.sample(8);
      CHECK(sample.frames() == size);
      drawn.append_range(column(sample));
    }
    return drawn;
  };
  const auto first = pass({8, 8, 4});
  const auto second = pass({8, 8, 4});
  CHECK(std::ranges::is_permutation(first, column(numbered({20}))));
  CHECK(std::ranges::is_permutation(second, first));
  CHECK(second != first);

  auto third = pass({8});
  buffer.extend(numbered({5}, 20));
  third.append_range(pass({8, 8, 1}));
  CHECK(std::ranges::is_permutation(third, column(numbered({25}))));
}

TEST_CASE("every order of a pass is equally likely") {
  Buffer buffer = buffer_with<WithoutReplacementSampler>(3);
  buffer.extend(numbered({3}));
  Numbers orders;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    buffer.seed(seed);
    const auto order = column(buffer.sample(3));
    orders.push_back((3 * order[0]) + order[1]);
  }
  check_shares(orders, {0, 1, 1, 1, 0, 1, 1, 1, 0});
}

TEST_CASE("when the last batch is dropped, every sample is whole") {
  Buffer buffer = buffer_with<WithoutReplacementSampler>(10, LastBatch::drop);
  buffer.extend(numbered({10}));
  for (int pass = 0; pass < 5; ++pass) {
    std::set<std::int64_t> seen;
    seen.insert_range(column(buffer.sample(4)));
    seen.insert_range(column(buffer.sample(4)));
    CHECK(seen.size() == 8);
  }
  CHECK_THROWS_WITH(buffer.sample(11), ContainsSubstring("cannot draw 11 of 10"));
}

/// Does one recorded extension or update to both.
template <typename Value>
void replay_step(const Json& step, Buffer& buffer, Priorities<Value>& priorities) {
  if (step.contains("update")) {
    const Numbers indices = step.at("update");
    const std::vector<Value> values = step.at("priorities");
    buffer.update_priority(indices, values);
    priorities.update(indices, values);
  } else if (step.contains("td_error")) {
    const std::vector<Value> errors = step.at("td_error");
    const Record frames({std::ssize(errors)}, {{.key = "td_error", .dtype = dtype_of<Value>()}});
    std::ranges::copy(errors, frames.values<Value>("td_error").begin());
    buffer.extend(frames);
    priorities.append(errors);
  } else {
    const std::int64_t count = step.at("extend");
    buffer.extend(numbered({count}));
    priorities.append(std::vector(static_cast<std::size_t>(count), priorities.largest()));
  }
}

TEMPLATE_TEST_CASE("prioritized draws and weights agree with TorchRL's", "", float, double) {
  std::ifstream file(RLBENCH_TEST_DIR "/workloads/replay/torchrl.json");
  const Json recording = Json::parse(file);
  constexpr double tolerance = 8 * std::numeric_limits<TestType>::epsilon();
  int compared = 0;
  for (const Json& recorded : recording.at("cases")) {
    if (recorded.at("dtype") != (sizeof(TestType) == 4 ? "float32" : "float64")) {
      continue;
    }
    const Prioritization settings{.alpha = recorded.at("alpha"), .beta = recorded.at("beta")};
    const std::int64_t capacity = recorded.at("capacity");
    Buffer buffer = prioritized<TestType>(capacity, settings);
    Priorities<TestType> priorities(capacity, settings);
    for (const Json& step : recorded.at("steps")) {
      CAPTURE(compared);
      replay_step(step, buffer, priorities);
      const std::vector<TestType> masses = step.at("masses");
      const Numbers expected = step.at("drawn");
      Numbers drawn(masses.size());
      std::vector<TestType> weights(masses.size());
      priorities.locate(masses, drawn, weights);
      REQUIRE(drawn == expected);
      const auto sampled = weights_of<TestType>(buffer);
      for (std::size_t i = 0; i < drawn.size(); ++i) {
        const double theirs = step.at("weights").at(i);
        CHECK(weights[i] == Approx(theirs).epsilon(tolerance));
        CHECK(sampled.at(drawn[i]) == Approx(theirs).epsilon(tolerance));
      }
      ++compared;
    }
  }
  CHECK(compared >= 4);
}

TEMPLATE_TEST_CASE("slots come up in proportion to their priority to the alpha", "", float,
                   double) {
  Buffer buffer = prioritized<TestType>(8, {.alpha = 0.5, .beta = 1});
  buffer.extend(numbered({5}));
  buffer.update_priority(Numbers{0, 1, 2, 3, 4}, std::vector<TestType>{1, 4, 9, 100, 0.25});
  check_shares(column(buffer.sample(30'000)), {1, 2, 3, 10, 0.5});
  CHECK(weights_of<TestType>(buffer).at(3) == Approx(0.05));
  buffer.set_beta(2);
  CHECK(weights_of<TestType>(buffer).at(3) == Approx(0.0025));
}

TEST_CASE("a mass that rounding put beyond the total takes the last filled slot") {
  Priorities<float> priorities(8, {.alpha = 1, .beta = 1});
  priorities.append(std::vector<float>{1, 1, 2});
  Numbers drawn(1);
  std::vector<float> weights(1);
  priorities.locate(std::vector{4.001F}, drawn, weights);
  CHECK(drawn == Numbers{2});
  CHECK(weights[0] == Approx(0.5));
}

TEST_CASE("a new frame's priority is its largest TD error, and padding's errors are not read") {
  const Record frames = numbered(
      {4}, 0,
      {{.key = "td_error", .shape = {2}}, {.key = "collector.mask", .dtype = Dtype::boolean}});
  assign<double>(frames, "td_error", {0.5, 0.5, 1, 2, std::nan(""), -1, 4, 3});
  assign_flags(frames, "collector.mask", "1101");
  Buffer buffer = prioritized(2);
  buffer.extend(frames);
  CHECK(column(buffer.contents()) == Numbers{1, 3});
  const auto weights = weights_of(buffer);
  CHECK(weights.at(1) == Approx(1));
  CHECK(weights.at(0) == Approx(0.5));
}

TEST_CASE("a bad priority or index is refused, and changes nothing") {
  Buffer buffer = prioritized(4, {.alpha = 2, .beta = 1});
  CHECK_THROWS_WITH(buffer.update_priority(Numbers{0}, std::vector{1.0}),
                    ContainsSubstring("empty"));
  const Record frames = numbered({1}, 0, {{.key = "td_error", .shape = {2}}});
  assign<double>(frames, "td_error", {1, 1});
  buffer.extend(frames);
  buffer.extend(frames);
  for (const double bad : {-1.0, std::nan(""), HUGE_VAL}) {
    CHECK_THROWS_WITH(buffer.update_priority(Numbers{0, 1}, std::vector{9.0, bad}),
                      ContainsSubstring("cannot be a priority"));
    assign<double>(frames, "td_error", {-2, bad});
    CHECK_THROWS_WITH(buffer.extend(frames), ContainsSubstring("cannot be a priority"));
  }
  CHECK_THROWS_WITH(buffer.update_priority(Numbers{0}, std::vector{1e30}),
                    ContainsSubstring("overflows"));
  CHECK_THROWS_WITH(buffer.update_priority(Numbers{0, 2}, std::vector{9.0, 9.0}),
                    ContainsSubstring("slot 2 is not among the 2"));
  CHECK_THROWS_WITH(buffer.update_priority(Numbers{0, 1}, std::vector{9.0}),
                    ContainsSubstring("2 indices but 1 priorities"));
  CHECK_THROWS_WITH(buffer.set_beta(-1), ContainsSubstring("beta -1"));
  CHECK(buffer.size() == 2);
  CHECK(weights_of(buffer) == std::map<std::int64_t, double>{{0, 1}, {1, 1}});
}

TEST_CASE("prioritized sampling refuses settings and priorities that give no distribution") {
  CHECK_THROWS_WITH(prioritized(1, {.alpha = -1}), ContainsSubstring("alpha -1"));
  Buffer buffer = prioritized(2, {.alpha = 1, .epsilon = 0});
  CHECK_THROWS_WITH(buffer.extend(numbered({1}, 0, {{.key = "priority_weight"}})),
                    ContainsSubstring("called 'priority_weight'"));
  buffer.extend(numbered({2}));
  buffer.update_priority(Numbers{0}, std::vector{0.0});
  CHECK_THROWS_WITH(buffer.sample(1), ContainsSubstring("priority of 0"));
  buffer.update_priority(Numbers{0, 1}, std::vector{3e38, 3e38});
  CHECK_THROWS_WITH(buffer.sample(1), ContainsSubstring("sum of the priorities overflows"));
}

Field flag(const char* key) { return {.key = key, .dtype = Dtype::boolean, .shape = {1}}; }
Field ids() { return {.key = "collector.traj_ids", .dtype = Dtype::int64}; }

/// The number of each slice's first frame. Its others must follow on from it.
Numbers starts_of(const Record& sample, std::int64_t length) {
  const auto numbers = column(sample);
  Numbers starts;
  for (auto first = numbers.begin(); first != numbers.end(); first += length) {
    for (std::int64_t step = 0; step < length; ++step) {
      if (first[step] != *first + step) {
        FAIL("frame " << first[step] << " is in the slice that starts at " << *first);
      }
    }
    starts.push_back(*first);
  }
  return starts;
}

TEST_CASE("slices choose evenly among long enough trajectories, and then within each") {
  constexpr std::int64_t slices = 10'000;
  const Record frames = numbered({11}, 0, {flag("next.done")});
  assign_flags(frames, "next.done", "00101000001");
  Buffer buffer = buffer_with<SliceSampler>(20, slices);
  buffer.extend(frames);
  check_shares(starts_of(buffer.sample(3 * slices), 3), {4, 0, 0, 0, 0, 1, 1, 1, 1});
  check_shares(starts_of(buffer.sample(5 * slices), 5), {0, 0, 0, 0, 0, 1, 1});
}

TEST_CASE("slices are exactly the windows within one episode, however the ring has wrapped") {
  const auto property = [](std::uint64_t seed) {
    constexpr std::int64_t slices = 3000;  // Enough for every window to come up.
    envs::Random random(seed);
    const std::int64_t capacity = 1 + draw_below(random, 16);
    const std::int64_t length = 1 + draw_below(random, 4);
    Buffer buffer = buffer_with<SliceSampler>(capacity, slices);
    Numbers episodes;  // Of each frame ever written.
    std::int64_t episode = 0;
    std::int64_t id = 0;
    for (int round = 0; round < 3; ++round) {
      const Record frames =
          numbered({1 + draw_below(random, 20)}, std::ssize(episodes), {flag("next.done"), ids()});
      auto next_id = frames.values<std::int64_t>("collector.traj_ids").begin();
      for (bool& done : frames.values<bool>("next.done")) {
        episodes.push_back(episode);
        *next_id++ = id;
        done = draw_below(random, 8) == 0;
        const std::int64_t id_step = draw_below(random, 8) == 0 ? 1 : 0;
        id += id_step;
        episode += done ? 1 : id_step;
      }
      buffer.extend(frames);

      std::set<std::int64_t> expected;
      for (auto first = episodes.end() - buffer.size(); episodes.end() - first >= length; ++first) {
        if (*first == first[length - 1]) {
          expected.insert(first - episodes.begin());
        }
      }
      if (expected.empty()) {
        RC_ASSERT_THROWS_AS(std::ignore = buffer.sample(slices * length), Error);
      } else {
        const std::set found(std::from_range, starts_of(buffer.sample(slices * length), length));
        RC_ASSERT(found == expected);
      }
    }
  };
  CHECK(rc::check(property));
}

TEST_CASE("without ids, the rows of a batch are separate trajectories") {
  const Record frames = numbered({2, 2}, 0, {flag("next.done")});
  assign_flags(frames, "next.done", "0000");
  Buffer buffer = buffer_with<SliceSampler>(10, std::int64_t{1});
  buffer.extend(frames);
  buffer.extend(frames);
  CHECK(buffer.sample(2).frames() == 2);
  CHECK_THROWS_WITH(buffer.sample(3), ContainsSubstring("no trajectory in the buffer has 3"));
}

TEST_CASE("a slice's end is marked truncated in the sample only, and terminal only if it was") {
  const Record frames = numbered({4}, 0, {flag("next.done"), ids()});
  assign_flags(frames, "next.done", "0100");
  assign<std::int64_t>(frames, "collector.traj_ids", {0, 0, 1, 1});
  Buffer buffer = buffer_with<SliceSampler>(4, std::int64_t{20});
  buffer.extend(frames);
  const Record sample = buffer.sample(40);
  const auto numbers = column(sample);
  CHECK(std::set(std::from_range, numbers).size() == 4);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    CHECK(sample.values<bool>("next.truncated")[i] == (i % 2 == 1));
    CHECK(sample.values<bool>("next.done")[i] == (i % 2 == 1));
    CHECK(sample.values<bool>("next.terminated")[i] == (numbers[i] == 1));
  }
  CHECK(column<bool>(buffer.contents(), "next.done") == std::vector{false, true, false, false});
}

TEST_CASE("slices need episode boundaries and a sample that divides") {
  CHECK_THROWS_WITH(SliceSampler(0), ContainsSubstring("0 slices"));
  Buffer buffer = buffer_with<SliceSampler>(8, std::int64_t{2});
  CHECK_THROWS_WITH(buffer.extend(numbered({4})), ContainsSubstring("neither"));
  CHECK_THROWS_WITH(buffer.extend(numbered({4}, 0, {{.key = "next.done"}})),
                    ContainsSubstring("'next.done' holds Double"));
  CHECK(buffer.size() == 0);
  const Record frames = numbered({4}, 0, {ids()});
  assign<std::int64_t>(frames, "collector.traj_ids", {0, 0, 0, 0});
  buffer.extend(frames);
  CHECK_THROWS_WITH(buffer.sample(3), ContainsSubstring("3 frames do not divide into 2"));
}

}  // namespace
}  // namespace rlbench::replay
