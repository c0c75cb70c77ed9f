#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <numeric>
#include <ranges>
#include <vector>

#include "apps/gpu_check/checks.hpp"
#include "workloads/kernels/estimator.hpp"
#include "workloads/kernels/launch.hpp"
#include "workloads/kernels/rows.hpp"
#include "workloads/kernels/tree_kernels.hpp"
#include "workloads/kernels/trees.hpp"
#include "workloads/replay/priorities.hpp"
#include "workloads/replay/segment_tree.hpp"

namespace rlbench::kernels {
namespace {

using Catch::Matchers::ContainsSubstring;
using gpu_check::Scale;
using Indices = std::vector<std::int64_t>;

template <typename Value>
Buffer<Value> on_device(const std::vector<Value>& values) {
  return Buffer<Value>(values);
}

template <typename Value>
Trees<Value> trees_of(const std::vector<Value>& leaves, PriorityTransform<Value> transform = {}) {
  Indices all(leaves.size());
  std::ranges::iota(all, 0);
  Trees<Value> trees(std::ssize(leaves));
  trees.update(on_device(all).span(), on_device(leaves).span(), transform);
  return trees;
}

TEST_CASE("the tree kernels match the CPU's trees") {
  CHECK(gpu_check::check_trees(Scale::quick) > 0);
}

TEST_CASE("the scan kernels match the CPU's estimators") {
  CHECK(gpu_check::check_estimators(Scale::quick) > 0);
}

TEST_CASE("the padding kernels match the CPU's padding") {
  CHECK(gpu_check::check_rows(Scale::quick) > 0);
}

TEST_CASE("after any updates, the kernel's sums have the bits of the CPU's") {
  const auto property = [] {
    const auto size = *rc::gen::inRange<std::int64_t>(1, 700);
    Trees<float> trees(size);
    replay::SumTree<float> sums(size);
    for (int batch = 0; batch < 3; ++batch) {
      const auto count = *rc::gen::inRange<std::size_t>(0, 600);
      const auto indices = *rc::gen::container<Indices>(
          count, rc::gen::resize(100, rc::gen::inRange<std::int64_t>(0, size)));
      const auto values = *rc::gen::container<std::vector<float>>(
          count, rc::gen::map(rc::gen::arbitrary<std::uint16_t>(),
                              [](std::uint16_t whole) { return static_cast<float>(whole) / 7; }));
      trees.update(on_device(indices).span(), on_device(values).span());
      sums.update(indices, values);
      RC_ASSERT(std::ranges::equal(download(trees.nodes()), sums.nodes(), {}, &Node<float>::sum));
    }
  };
  CHECK(rc::check(property));
}

TEST_CASE("the sampling kernel gives the slots and weights of the CPU's priorities") {
  constexpr std::int64_t draws = 1000;
  constexpr std::uint64_t seed = 3;
  const replay::Prioritization settings{.alpha = 0.7, .beta = 0.5, .epsilon = 1e-3};
  std::vector<double> leaves(129);
  std::ranges::generate(leaves, [next = 0] mutable { return (next++ * 7) % 11; });
  const auto trees = trees_of(leaves, {.alpha = settings.alpha, .epsilon = settings.epsilon});
  const Buffer<std::int64_t> indices(draws);
  const Buffer<double> weights(draws);
  trees.sample(seed, settings.beta, indices.span(), weights.span());

  replay::Priorities<double> priorities(std::ssize(leaves), settings);
  priorities.append(leaves);
  const double total = download(trees.nodes()).at(1).sum;
  std::vector<double> masses(draws);
  std::ranges::generate(masses, [&, draw = 0] mutable { return uniform(seed, draw++) * total; });
  Indices slots(draws);
  std::vector<double> expected(draws);
  priorities.locate(masses, slots, expected);
  CHECK(download(indices.span()) == slots);
  CHECK(std::ranges::equal(download(weights.span()), expected,
                           [](double own, double other) { return std::abs(own - other) < 1e-12; }));
}

TEST_CASE("the sampling kernel draws in proportion to the leaves, and never a leaf of 0") {
  constexpr std::int64_t draws = 40'000;
  const auto trees = trees_of<float>({0, 1, 0, 0, 3, 4, 0});
  const Buffer<std::int64_t> indices(draws);
  const Buffer<float> weights(draws);
  trees.sample(0, 1, indices.span(), weights.span());
  const auto drawn = download(indices.span());
  std::map<std::int64_t, double> shares;
  for (const std::int64_t index : drawn) {
    shares[index] += 1.0 / draws;
  }
  CHECK(shares.size() == 3);
  CHECK(std::abs(shares[1] - 0.125) < 0.01);
  CHECK(std::abs(shares[4] - 0.375) < 0.01);
  CHECK(std::abs(shares[5] - 0.5) < 0.01);
  trees.sample(1, 1, indices.span(), weights.span());
  CHECK(download(indices.span()) != drawn);
}

TEST_CASE("where the CPU refuses to sample, the kernel's weights are NaN") {
  const Buffer<std::int64_t> index(1);
  const Buffer<float> weight(1);
  const auto weight_from = [&](const Trees<float>& trees) {
    trees.sample(0, 1, index.span(), weight.span());
    return download(weight.span()).at(0);
  };
  CHECK(std::isnan(weight_from(Trees<float>(3))));
  CHECK(std::isnan(weight_from(trees_of<float>({0, 1}))));
  CHECK(weight_from(trees_of<float>({0, 0}, {.epsilon = 1e-8F})) == 1);
}

TEST_CASE("the query kernel cuts a range to the leaves that exist") {
  const Buffer<Node<float>> results(3);
  trees_of<float>({1, 2, 4}).query(on_device<std::int64_t>({-5, 1, 2}).span(),
                                   on_device<std::int64_t>({2, INT64_MAX, 1}).span(),
                                   results.span());
  CHECK(download(results.span()) ==
        std::vector<Node<float>>{{.sum = 3, .min = 1}, {.sum = 6, .min = 2}, empty_node<float>()});
}

TEST_CASE("the scan kernel keeps a NaN within its episode") {
  constexpr std::size_t frames = 9000;
  std::vector<float> rewards(frames, 1);
  std::vector<std::uint8_t> ends(frames);
  rewards.back() = std::numeric_limits<float>::quiet_NaN();
  ends[4200] = 1;
  const auto inputs = on_device(rewards);
  const auto zeros = on_device(std::vector<float>(frames));
  const auto done = on_device(ends);
  const Buffer<float> returns(frames);
  Estimator<float>(1, 1).td_lambda({.rewards = inputs.span(),
                                    .next_values = zeros.span(),
                                    .done = done.span().as<const bool>(),
                                    .terminated = done.span().as<const bool>()},
                                   returns.span());
  const auto results = download(returns.span());
  CHECK(results[0] == 4201);
  CHECK(results[4200] == 1);
  CHECK(std::isnan(results[4201]));
}

TEST_CASE("an empty batch launches no kernel") {
  auto trees = trees_of<float>({1, 2});
  const auto before = download(trees.nodes());
  trees.update({}, {});
  trees.query({}, {}, {});
  trees.search({}, {});
  trees.sample(0, 1, {}, {});
  CHECK(download(trees.nodes()) == before);
}

TEST_CASE("arguments that do not fit are refused before a kernel is launched") {
  auto trees = trees_of<float>({1, 2});
  const Buffer<std::int64_t> two(2);
  const Buffer<float> three(3);
  const Buffer<bool> flags(3);
  const Buffer<std::byte> bytes(24);
  CHECK_THROWS_WITH(Trees<float>(0), ContainsSubstring("0 leaves"));
  CHECK_THROWS_WITH(Trees<float>(INT64_MAX), ContainsSubstring("leaves"));
  CHECK_THROWS_WITH(Buffer<double>(INT64_MAX / 4), ContainsSubstring("cannot hold"));
  CHECK_THROWS_WITH(three.span().part(2, 2), ContainsSubstring("among 3"));
  CHECK_THROWS_WITH(trees.update(two.span(), three.span()), ContainsSubstring("values is 3"));
  CHECK_THROWS_WITH(trees.update(Span<const std::int64_t>(nullptr, std::int64_t{1} << 31),
                                 three.span().part(0, 1)),
                    ContainsSubstring("split it"));
  CHECK_THROWS_WITH(trees.query(two.span(), two.span(), {}), ContainsSubstring("results is 0"));
  CHECK_THROWS_WITH(trees.search(three.span(), two.span()), ContainsSubstring("indices is 2"));
  CHECK_THROWS_WITH(trees.sample(0, 1, two.span(), three.span()), ContainsSubstring("weights"));
  CHECK_THROWS_WITH(launch_for_each(SearchPrefixes<float>{}, INT64_MAX),
                    ContainsSubstring("more than a grid holds"));

  Transitions<float> batch{.rewards = three.span(),
                           .next_values = three.span(),
                           .done = flags.span(),
                           .terminated = flags.span()};
  Estimator<float> estimator(1, 1);
  CHECK_THROWS_WITH(estimator.gae(batch, three.span(), three.span()),
                    ContainsSubstring("values is 0"));
  batch.steps = 2;
  CHECK_THROWS_WITH(estimator.td_lambda(batch, three.span()), ContainsSubstring("whole rows"));

  for (const auto& offsets : {Indices{}, Indices{1, 2}, Indices{0, 3, 2}}) {
    CHECK_THROWS_WITH(Episodes(offsets), ContainsSubstring("start at 0 and never fall"));
  }
  CHECK_THROWS_WITH(Episodes(Indices{0, 1, 5}).pad(bytes.span(), bytes.span()),
                    ContainsSubstring("not 5 rows"));
  CHECK_THROWS_WITH(Episodes(Indices{0, 1, 4}).unpad(bytes.span(), bytes.span()),
                    ContainsSubstring("call for 36"));
  CHECK_THROWS_WITH(Episodes(Indices{0, 0, INT64_MAX}).mask(flags.span()),
                    ContainsSubstring("larger than any memory"));
  CHECK_THROWS_WITH(gather(bytes.span().part(0, 13), two.span(), bytes.span()),
                    ContainsSubstring("rows is 13"));
}

}  // namespace
}  // namespace rlbench::kernels
