#include "workloads/replay/segment_tree.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "lib/error/error.hpp"
#include "workloads/replay/power.hpp"
#include "workloads/replay/sampler.hpp"

namespace rlbench::replay {
namespace {

using Catch::Matchers::ContainsSubstring;
using Indices = std::vector<std::int64_t>;

/// Sizes at and around powers of two, and others.
std::int64_t some_size(envs::Random& random) {
  const std::int64_t power = std::int64_t{2} << draw_below(random, 10);
  return draw_below(random, 2) == 0 ? power - 1 + draw_below(random, 3)
                                    : 1 + draw_below(random, power);
}

/// Applies the same updates to a tree and to plain leaves. Small whole numbers add up exactly.
template <typename Value, Reduction Kind>
std::vector<Value> scramble(SegmentTree<Value, Kind>& tree, envs::Random& random) {
  std::vector<Value> leaves(static_cast<std::size_t>(tree.size()), tree.identity);
  for (int round = 0; round < 6; ++round) {
    // A few updates visit their ancestors; many sweep whole levels.
    Indices indices(static_cast<std::size_t>(draw_below(random, round < 2 ? tree.size() + 1 : 6)));
    const bool one_value = round % 3 == 1;
    std::vector<Value> values;
    for (std::int64_t& index : indices) {
      index = draw_below(random, tree.size());
      values.push_back(static_cast<Value>(one_value ? round : draw_below(random, 50)));
      leaves[static_cast<std::size_t>(index)] = values.back();
    }
    if (one_value) {
      tree.update(indices, static_cast<Value>(round));
    } else {
      tree.update(indices, values);
    }
  }
  return leaves;
}

template <typename Value, Reduction Kind, typename Combine>
void matches_plain_leaves(std::uint64_t seed, Combine combine) {
  envs::Random random(seed);
  SegmentTree<Value, Kind> tree(some_size(random));
  const auto leaves = scramble(tree, random);
  RC_ASSERT(std::ranges::equal(tree.leaves(), leaves));

  Indices begins{0};
  Indices ends{tree.size()};
  for (int i = 0; i < 30; ++i) {
    begins.push_back(draw_below(random, tree.size()));
    ends.push_back(begins.back() + draw_below(random, tree.size() - begins.back() + 1));
  }
  std::vector<Value> reduced(begins.size());
  std::vector<Value> firsts(begins.size());
  tree.query(begins, ends, reduced);
  tree.at(begins, firsts);
  for (std::size_t i = 0; i < begins.size(); ++i) {
    const auto first = leaves.begin() + begins[i];
    RC_ASSERT(reduced[i] ==
              std::accumulate(first, leaves.begin() + ends[i], tree.identity, combine));
    RC_ASSERT(firsts[i] == *first);
  }

  const auto capacity = static_cast<std::size_t>(tree.capacity());
  std::vector<Value> nodes(2 * capacity, tree.identity);
  std::ranges::copy(leaves, nodes.begin() + tree.capacity());
  for (std::size_t node = capacity - 1; node > 0; --node) {
    nodes[node] = combine(nodes[2 * node], nodes[(2 * node) + 1]);
  }
  RC_ASSERT(tree.nodes() == nodes);
  SegmentTree<Value, Kind> loaded(tree.size());
  loaded.load(tree.leaves());
  RC_ASSERT(loaded.nodes() == nodes);
}

TEMPLATE_TEST_CASE("the trees match plain leaves after any updates", "", float, double) {
  const auto property = [](std::uint64_t seed) {
    matches_plain_leaves<TestType, Reduction::sum>(seed, std::plus());
    matches_plain_leaves<TestType, Reduction::min>(seed, std::ranges::min);
  };
  CHECK(rc::check(property));
}

TEMPLATE_TEST_CASE("a scan finds the first prefix sum that reaches the mass", "", float, double) {
  const auto property = [](std::uint64_t seed) {
    envs::Random random(seed);
    SumTree<TestType> tree(some_size(random));
    auto sums = scramble(tree, random);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    // Halves, so that masses fall both on the prefix sums and between them.
    std::vector<TestType> masses(static_cast<std::size_t>(draw_below(random, 700)));
    const auto halves = static_cast<std::int64_t>(2 * sums.back()) + 5;
    std::ranges::generate(
        masses, [&] { return static_cast<TestType>(draw_below(random, halves) - 2) / 2; });
    Indices found(masses.size());
    tree.scan_lower_bound(masses, found);
    for (std::size_t i = 0; i < masses.size(); ++i) {
      RC_ASSERT(found[i] == std::ranges::lower_bound(sums, masses[i]) - sums.begin());
      RC_ASSERT(found[i] == tree.scan_lower_bound(masses[i]));
    }
  };
  CHECK(rc::check(property));
}

TEST_CASE("batched and single scans round alike in a large tree") {
  envs::Random random(1);
  std::vector<float> leaves(300'000);
  std::ranges::generate(leaves, [&] { return static_cast<float>(random.uniform(0, 1)); });
  SumTree<float> tree(std::ssize(leaves));
  tree.load(leaves);
  const float total = tree.query(0, tree.size());
  std::vector<float> masses(5000);
  std::ranges::generate(masses, [&] { return static_cast<float>(random.uniform(0, total)); });
  masses.back() = total;
  Indices together(masses.size());
  Indices alone(masses.size());
  tree.scan_lower_bound(masses, together);
  std::ranges::transform(masses, alone.begin(),
                         [&](float mass) { return tree.scan_lower_bound(mass); });
  CHECK(together == alone);
}

TEST_CASE("a mass that is NaN or not positive finds leaf 0, and one beyond the total the size") {
  SumTree<float> tree(3);
  tree.load(std::vector<float>{0, 2, 1});
  const std::vector<float> masses{std::nanf(""), -1, 0, 3, 3.5, HUGE_VALF};
  Indices found(masses.size());
  tree.scan_lower_bound(masses, found);
  CHECK(found == Indices{0, 0, 0, 2, 3, 3});
  CHECK(tree.scan_lower_bound(masses.front()) == 0);
}

TEST_CASE("a tree's capacity is the next power of two above its size") {
  CHECK(SumTree<float>(1).capacity() == 2);
  CHECK(SumTree<float>(7).capacity() == 8);
  CHECK(SumTree<float>(8).capacity() == 16);
  CHECK(MinTree<double>(8).query(0, 8) == std::numeric_limits<double>::max());
}

TEST_CASE("a tree refuses bad sizes, indices and ranges, and stays as it was") {
  CHECK_THROWS_WITH(SumTree<float>(0), ContainsSubstring("cannot have 0 leaves"));
  CHECK_THROWS_AS(SumTree<float>(INT64_MAX), Error);
  SumTree<float> tree(4);
  CHECK_THROWS_WITH(tree.update(Indices{0, 4}, 1), ContainsSubstring("no leaf 4"));
  CHECK_THROWS_AS(tree.update(Indices{0, 1}, std::vector<float>{1}), Error);
  CHECK_THROWS_AS(tree.load(std::vector<float>{1}), Error);
  CHECK_THROWS_AS(tree.at(-1), Error);
  CHECK_THROWS_AS(tree.query(3, 2), Error);
  CHECK_THROWS_AS(tree.query(0, 5), Error);
  CHECK(tree.at(0) == 0);
}

TEST_CASE("powers are within one unit in the last place over the whole range of floats") {
  envs::Random random(1);
  std::vector<float> bases{0, 1, std::numeric_limits<float>::denorm_min(),
                           std::numeric_limits<float>::max(), HUGE_VALF};
  while (bases.size() < 5000) {
    const double reach = bases.size() % 2 == 0 ? 126 : 2;
    bases.push_back(static_cast<float>(std::exp2(random.uniform(-reach, reach))));
  }
  for (const double exponent : {0.0, 1.0, 0.01, 0.7, -0.5, -0.9, 3.0, -40.0, 1e300}) {
    auto powers = bases;
    raise_to(std::span(powers), exponent);
    for (std::size_t i = 0; i < bases.size(); ++i) {
      const auto exact = static_cast<float>(std::pow(static_cast<double>(bases[i]), exponent));
      if (std::nextafter(powers[i], exact) != exact) {
        FAIL(bases[i] << " to the " << exponent << " gave " << powers[i] << ", not " << exact);
      }
    }
    CHECK(powers[1] == 1);
  }
}

}  // namespace
}  // namespace rlbench::replay
