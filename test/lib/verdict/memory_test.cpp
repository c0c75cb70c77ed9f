#include <catch2/catch_test_macros.hpp>

#include "lib/stats/memory.hpp"
#include "lib/verdict/memory.hpp"

namespace rlbench::verdict {
namespace {

constexpr std::int64_t mib = 1 << 20;

model::SideSamples side(std::int64_t peak, std::int64_t growth = 0) {
  model::SideSamples samples{.rounds = {{.seconds = 1}}, .peak_bytes = peak};
  for (std::int64_t round = 0; round <= 40; ++round) {
    samples.private_bytes.push_back(peak + (round * growth));
  }
  return samples;
}

std::vector<model::PairSamples> five_pairs(const model::SideSamples& base,
                                           const model::SideSamples& head) {
  return std::vector(5, model::PairSamples{.sides = {.base = base, .head = head}});
}

}  // namespace

TEST_CASE("a peak counts only past both the threshold and the floor") {
  const auto verdict = [](std::int64_t base, std::int64_t head) {
    return judge_memory(five_pairs(side(base * mib), side(head * mib)), {}).verdict;
  };
  CHECK(verdict(100, 130) == model::Verdict::regression);
  CHECK(verdict(100, 70) == model::Verdict::improvement);
  CHECK(verdict(100, 109) == model::Verdict::ok);
  CHECK(verdict(2, 3) == model::Verdict::ok);
}

TEST_CASE("one odd process neither makes nor hides a memory regression") {
  auto same = five_pairs(side(100 * mib), side(100 * mib));
  same[2].sides.head = side(900 * mib);
  CHECK(judge_memory(same, {}).verdict == model::Verdict::ok);
  auto larger = five_pairs(side(100 * mib), side(130 * mib));
  larger[2].sides.base = side(900 * mib);
  CHECK(judge_memory(larger, {}).verdict == model::Verdict::regression);
}

TEST_CASE("a higher peak in most pairs, but too few for a claim, is measured on and is not ok") {
  auto pairs = five_pairs(side(100 * mib), side(130 * mib));
  pairs[0].sides.head = pairs[1].sides.head = side(100 * mib);
  CHECK(stats::memory_needs_more_pairs(pairs, {}));
  for (const auto five = pairs; pairs.size() < 20;) {
    pairs.append_range(five);
  }
  CHECK_FALSE(stats::memory_needs_more_pairs(pairs, {}));
  CHECK(judge_memory(pairs, {}).verdict == model::Verdict::inconclusive);
}

TEST_CASE(
    "a leak is flagged while the peak is still within the threshold, unless base has it too") {
  const auto row = judge_memory(five_pairs(side(4000 * mib), side(4000 * mib, mib)), {});
  CHECK(row.verdict == model::Verdict::regression);
  CHECK(row.leak);
  CHECK(row.growth_bytes.head == mib);
  CHECK(judge_memory(five_pairs(side(mib, mib), side(mib, mib)), {}).verdict == model::Verdict::ok);
}

TEST_CASE("an old leak is not new because a faster head makes more calls in a round") {
  auto head = side(4000 * mib, 5 * mib);
  head.iterations = 5;
  CHECK(judge_memory(five_pairs(side(4000 * mib, mib), head), {}).verdict == model::Verdict::ok);
}

TEST_CASE("a single jump, or a buffer that fills, is no growth") {
  CHECK(stats::growth_per_round(std::vector<std::int64_t>{0, 0, 0, 0, 0, 90, 90}) == 0);
  CHECK(stats::growth_per_round(std::vector<std::int64_t>{0, 10, 20, 30, 30, 30, 30}) == 0);
  CHECK(stats::growth_per_round(std::vector<std::int64_t>{0, 10, 20}) == 10);
}

TEST_CASE("more memory for more work is incomparable, and too few pairs are inconclusive") {
  auto base = side(100 * mib);
  auto head = side(200 * mib);
  base.items = 1;
  head.items = 2;
  const auto pairs = five_pairs(base, head);
  CHECK(judge_memory(pairs, {}).verdict == model::Verdict::incomparable);
  CHECK(judge_memory(std::span(pairs).first(4), {}).verdict == model::Verdict::inconclusive);
}

}  // namespace rlbench::verdict
