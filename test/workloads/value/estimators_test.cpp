#include "workloads/value/estimators.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <valarray>
#include <vector>

#include "lib/error/error.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/value/records.hpp"

namespace rlbench::value {
namespace {

using Catch::Matchers::ContainsSubstring;
using Flags = std::valarray<bool>;  // Unlike a vector, it holds real bools.

std::span<const bool> view(const Flags& flags) { return {std::begin(flags), flags.size()}; }

Flags parse_flags(const std::string& digits) {
  Flags flags(digits.size());
  std::ranges::transform(digits, std::begin(flags), [](char digit) { return digit == '1'; });
  return flags;
}

template <typename Value>
struct Results {
  std::vector<Value> td0, td_lambda, advantages, targets;

  explicit Results(std::size_t size)
      : td0(size), td_lambda(size), advantages(size), targets(size) {}
};

template <typename Value>
struct Batch {
  Extents extents;
  std::vector<Value> rewards, values, next_values;
  Flags done, terminated, mask;
  std::vector<std::int64_t> ids;

  [[nodiscard]] Steps<Value> steps() const {
    return {.extents = extents,
            .rewards = rewards,
            .values = values,
            .next_values = next_values,
            .done = view(done),
            .terminated = view(terminated),
            .mask = view(mask),
            .ids = ids};
  }

  [[nodiscard]] Results<Value> estimate(const Discount& discount) const {
    Results<Value> results(rewards.size());
    td0<Value>(steps(), discount.gamma, results.td0);
    td_lambda<Value>(steps(), discount, results.td_lambda);
    gae<Value>(steps(), discount, results.advantages, results.targets);
    return results;
  }
};

template <typename Value>
Batch<Value> random_batch(const Extents& extents, double done_chance, envs::Random& random) {
  const std::size_t size = extents.rows * extents.steps * extents.width;
  Batch<Value> batch{.extents = extents, .done = Flags(size), .terminated = Flags(size)};
  for (std::size_t i = 0; i < size; ++i) {
    for (auto* numbers : {&batch.rewards, &batch.values, &batch.next_values}) {
      numbers->push_back(static_cast<Value>(random.uniform(-1, 1)));
    }
    batch.done[i] = random.uniform(0, 1) < done_chance;
    batch.terminated[i] = batch.done[i] && random.uniform(0, 1) < 0.5;
  }
  return batch;
}

/// The definitions, one element at a time and in double precision.
template <typename Value>
Results<double> by_definition(const Batch<Value>& batch, const Discount& discount) {
  const auto [gamma, lambda] = discount;
  const std::size_t width = batch.extents.width;
  const auto real = [&](std::size_t frame) { return batch.mask.size() == 0 || batch.mask[frame]; };
  const Flags& terminated = batch.terminated.size() == 0 ? batch.done : batch.terminated;
  Results<double> results(batch.rewards.size());
  for (std::size_t i = batch.rewards.size(); i-- > 0;) {
    const std::size_t frame = i / width;
    if (!real(frame)) {
      continue;
    }
    const bool last = batch.done[i] || (frame + 1) % batch.extents.steps == 0 || !real(frame + 1) ||
                      (!batch.ids.empty() && batch.ids[frame] != batch.ids[frame + 1]);
    const double u = terminated[i] ? 0 : batch.next_values[i];
    const double h = last ? u : results.td_lambda[i + width];
    results.td0[i] = batch.rewards[i] + (gamma * u);
    results.td_lambda[i] = batch.rewards[i] + (gamma * (((1 - lambda) * u) + (lambda * h)));
    results.advantages[i] = results.td0[i] - batch.values[i] +
                            (last ? 0 : gamma * lambda * results.advantages[i + width]);
    results.targets[i] = results.advantages[i] + batch.values[i];
  }
  return results;
}

template <typename Value>
bool close(const std::vector<Value>& actual, const std::vector<double>& expected) {
  return std::ranges::equal(actual, expected, [](double ours, double theirs) {
    return std::abs(ours - theirs) <=
           200 * std::numeric_limits<Value>::epsilon() * (1 + std::abs(theirs));
  });
}

TEMPLATE_TEST_CASE("the estimators agree with TorchRL's", "", float, double) {
  std::ifstream file(RLBENCH_TEST_DIR "/workloads/value/torchrl.json");
  const auto recording = nlohmann::json::parse(file);
  int compared = 0;
  for (const auto& recorded : recording.at("cases")) {
    if (recorded.at("dtype") != (sizeof(TestType) == 4 ? "float32" : "float64")) {
      continue;
    }
    const std::vector<std::size_t> shape = recorded.at("shape");
    const std::size_t steps = shape[shape.size() - 2];
    const Batch<TestType> batch{
        .extents = {.rows = recorded.at("rewards").size() / steps / shape.back(),
                    .steps = steps,
                    .width = shape.back()},
        .rewards = recorded.at("rewards"),
        .values = recorded.at("values"),
        .next_values = recorded.at("next_values"),
        .done = parse_flags(recorded.at("done")),
        .terminated = parse_flags(recorded.at("terminated"))};
    const auto ours =
        batch.estimate({.gamma = recorded.at("gamma"), .lambda = recorded.at("lambda")});
    CAPTURE(shape);
    CHECK(close(ours.td0, recorded.at("td0")));
    CHECK(close(ours.td_lambda, recorded.at("td_lambda")));
    CHECK(close(ours.advantages, recorded.at("advantages")));
    CHECK(close(ours.targets, recorded.at("targets")));
    ++compared;
  }
  CHECK(compared == 2);
}

TEMPLATE_TEST_CASE("the estimators follow their definitions on any batch", "", float, double) {
  const auto property = [](std::uint64_t seed, bool masked, bool with_ids, bool truncates) {
    envs::Random random(seed);
    const Extents extents{.rows = random.bits() % 12,
                          .steps = random.bits() % 90,
                          .width = *rc::gen::element<std::size_t>(1, 1, 1, 2, 5, 19)};
    auto batch = random_batch<TestType>(extents, *rc::gen::element(0.0, 0.02, 0.3, 1.0), random);
    const std::size_t frames = extents.rows * extents.steps;
    batch.mask.resize(masked ? frames : 0);
    std::ranges::generate(batch.mask, [&] { return random.uniform(0, 1) < 0.9; });
    batch.ids.resize(with_ids ? frames : 0);
    std::ranges::generate(batch.ids, [&, id = std::int64_t{0}]() mutable {
      return random.uniform(0, 1) < 0.1 ? ++id : id;
    });
    if (!truncates) {
      batch.terminated.resize(0);
    }
    const Discount discount{.gamma = *rc::gen::element(0.0, 0.9, 1.0),
                            .lambda = *rc::gen::element(0.0, 0.95, 1.0)};
    const auto ours = batch.estimate(discount);
    const auto expected = by_definition(batch, discount);
    RC_ASSERT(close(ours.td0, expected.td0));
    RC_ASSERT(close(ours.td_lambda, expected.td_lambda));
    RC_ASSERT(close(ours.advantages, expected.advantages));
    RC_ASSERT(close(ours.targets, expected.targets));
  };
  CHECK(rc::check(property));
}

TEMPLATE_TEST_CASE("padded and concatenated episodes give exactly the same estimates", "", float,
                   double) {
  const auto property = [](std::uint64_t seed) {
    constexpr std::size_t longest = 60;
    envs::Random random(seed);
    const std::size_t episodes = 1 + (random.bits() % 40);
    auto padded = random_batch<TestType>({.rows = episodes, .steps = longest}, 0, random);
    padded.mask.resize(episodes * longest);
    Batch<TestType> joined;
    for (std::size_t first = 0; first < padded.mask.size(); first += longest) {
      const std::size_t end = first + 1 + (random.bits() % longest);
      padded.done[end - 1] = true;
      padded.terminated[end - 1] = random.uniform(0, 1) < 0.5;
      for (std::size_t i = first; i < end; ++i) {
        padded.mask[i] = true;
        joined.rewards.push_back(padded.rewards[i]);
        joined.values.push_back(padded.values[i]);
        joined.next_values.push_back(padded.next_values[i]);
      }
      for (std::size_t i = end; i < first + longest; ++i) {
        padded.rewards[i] = padded.values[i] = std::numeric_limits<TestType>::quiet_NaN();
      }
    }
    joined.extents.steps = joined.rewards.size();
    joined.done = Flags(padded.done[padded.mask]);
    joined.terminated = Flags(padded.terminated[padded.mask]);

    const auto with_padding = [&](const std::vector<TestType>& estimates) {
      std::vector<TestType> result;
      auto next = estimates.begin();
      for (const bool real : padded.mask) {
        result.push_back(real ? *next++ : 0);
      }
      return result;
    };
    const auto from_padded = padded.estimate({});
    const auto from_joined = joined.estimate({});
    RC_ASSERT(from_padded.td0 == with_padding(from_joined.td0));
    RC_ASSERT(from_padded.td_lambda == with_padding(from_joined.td_lambda));
    RC_ASSERT(from_padded.advantages == with_padding(from_joined.advantages));
    RC_ASSERT(from_padded.targets == with_padding(from_joined.targets));
  };
  CHECK(rc::check(property));
}

TEST_CASE("a NaN stays in its own episode, and a terminal state's value is not read") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  envs::Random random(1);
  auto batch = random_batch<float>({.rows = 8, .steps = 40}, 0, random);
  batch.done[19] = batch.terminated[19] = true;
  batch.next_values[19] = nan;
  batch.rewards[30] = nan;
  const auto results = batch.estimate({});
  for (std::size_t i = 0; i < batch.rewards.size(); ++i) {
    CAPTURE(i);
    REQUIRE(std::isnan(results.advantages[i]) == (i >= 20 && i <= 30));
    REQUIRE(std::isnan(results.td_lambda[i]) == (i >= 20 && i <= 30));
  }
}

TEST_CASE("the estimators refuse inputs of the wrong size and discounts outside 0 to 1") {
  envs::Random random(1);
  const auto good = random_batch<float>({.rows = 2, .steps = 3, .width = 2}, 0.5, random);
  const auto refuses = [&](const std::string& name, const auto& spoil) {
    auto batch = good;
    spoil(batch);
    CHECK_THROWS_WITH(batch.estimate({}), ContainsSubstring("'" + name + "' has"));
  };
  refuses("rewards", [](Batch<float>& batch) { batch.extents.rows = 3; });
  refuses("values", [](Batch<float>& batch) { batch.values.clear(); });
  refuses("next_values", [](Batch<float>& batch) { batch.next_values.pop_back(); });
  refuses("done", [](Batch<float>& batch) { batch.done.resize(6); });
  refuses("terminated", [](Batch<float>& batch) { batch.terminated.resize(6); });
  refuses("mask", [](Batch<float>& batch) { batch.mask.resize(12); });
  refuses("ids", [](Batch<float>& batch) { batch.ids.resize(5); });
  std::vector<float> too_few(11);
  CHECK_THROWS_WITH(td0<float>(good.steps(), 0.9, too_few), ContainsSubstring("not 2 × 3 × 2"));
  CHECK_THROWS_WITH(good.estimate({.gamma = 99}), ContainsSubstring("gamma cannot be 99"));
  CHECK_THROWS_WITH(good.estimate({.lambda = std::nan("")}), ContainsSubstring("lambda cannot"));
}

TEST_CASE("a collector's batch is estimated by its keys, in the precision of the values") {
  const Record frames({2, 3}, {{.key = "next.reward", .shape = {1}},
                               {.key = "next.done", .dtype = Dtype::boolean, .shape = {1}},
                               {.key = "next.terminated", .dtype = Dtype::boolean, .shape = {1}},
                               {.key = "collector.mask", .dtype = Dtype::boolean},
                               {.key = "collector.traj_ids", .dtype = Dtype::int64}});
  std::ranges::fill(frames.values<double>("next.reward"), 1);
  // The first row is truncated and then terminates; the second changes its id and ends in padding.
  std::ranges::copy(parse_flags("011000"), frames.values<bool>("next.done").begin());
  std::ranges::copy(parse_flags("001000"), frames.values<bool>("next.terminated").begin());
  std::ranges::copy(parse_flags("111110"), frames.values<bool>("collector.mask").begin());
  std::ranges::copy(std::vector{0, 0, 1, 2, 3, 3},
                    frames.values<std::int64_t>("collector.traj_ids").begin());
  const std::vector<float> values(6, 1);
  const std::vector<float> next_values(6, 4);
  const Discount halves{.gamma = 0.5, .lambda = 0.5};
  const auto read = [](const Record& record, const char* key) {
    return std::vector(std::from_range, record.values<float>(key));
  };

  const Record estimates = gae<float>(frames, values, next_values, halves);
  CHECK(estimates.shape() == Shape{2, 3});
  CHECK(estimates.fields().front().shape == Shape{1});
  CHECK(read(estimates, "advantage") == std::vector<float>{2.5, 2, 0, 2, 2, 0});
  CHECK(read(estimates, "value_target") == std::vector<float>{3.5, 3, 1, 3, 3, 0});
  CHECK(read(td0<float>(frames, next_values, 0.5), "value_target") ==
        std::vector<float>{3, 3, 1, 3, 3, 0});
  CHECK(read(td_lambda<float>(frames, next_values, halves), "value_target") ==
        std::vector<float>{2.75, 3, 1, 3, 3, 0});
  CHECK(td0<double>(frames, std::vector(6, 4.0), 0.5).values<double>("value_target")[0] == 3);
  CHECK_THROWS_WITH(td0<float>(frames.without("next.reward"), next_values, 0.5),
                    ContainsSubstring("'next.reward'"));
  CHECK_THROWS_WITH(td0<float>(frames.without("next.done"), next_values, 0.5),
                    ContainsSubstring("no 'next.done'"));
}

}  // namespace
}  // namespace rlbench::value
