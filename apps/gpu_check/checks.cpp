#include "apps/gpu_check/checks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "apps/gpu_check/reference.hpp"
#include "workloads/kernels/estimator.hpp"
#include "workloads/kernels/rows.hpp"
#include "workloads/kernels/tree_kernels.hpp"
#include "workloads/kernels/trees.hpp"

namespace rlbench::gpu_check {
namespace {

using kernels::Buffer;
using kernels::download;
using kernels::Span;
using Random = std::mt19937_64;

/// 1, and the neighbours of powers of two: of a warp, a block, a chunk and a tile among them.
std::vector<std::int64_t> sizes_for(Scale scale) {
  std::vector<std::int64_t> sizes{1, 2};
  for (const int power : {2, 3, 4, 5, 8, 9, 12, 13, 16, 20}) {
    if (scale == Scale::full || power <= 13) {
      const std::int64_t size = std::int64_t{1} << power;
      sizes.insert(sizes.end(), {size - 1, size, size + 1});
    }
  }
  return sizes;
}

std::int64_t between(Random& random, std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(most - least + 1));
}

template <typename Make>
auto several(std::int64_t count, Make make) {
  std::vector<decltype(make())> values(static_cast<std::size_t>(count));
  std::ranges::generate(values, make);
  return values;
}

/// Quarters, whose sums are exact in any order.
template <typename Value>
std::vector<Value> quarters(Random& random, std::int64_t count, int least, int most) {
  return several(count, [&] { return static_cast<Value>(between(random, least, most)) / 4; });
}

/// Values on the device, `shift` places past an aligned address.
template <typename Value>
class Array {
 public:
  explicit Array(const std::vector<Value>& values, std::int64_t shift = 0)
      : buffer_(std::ssize(values) + shift), span_(buffer_.span().part(shift, std::ssize(values))) {
    kernels::upload(values, span_);
  }

  /// For results. It is filled with rubbish, since an earlier case may have left the right ones.
  explicit Array(std::int64_t size, std::int64_t shift = 0) : Array(rubbish(size), shift) {}

  [[nodiscard]] Span<Value> span() const { return span_; }

 private:
  static std::vector<Value> rubbish(std::int64_t size) {
    std::vector<Value> values(static_cast<std::size_t>(size));
    std::ranges::fill(std::as_writable_bytes(std::span(values)), std::byte{0xee});
    return values;
  }

  Buffer<Value> buffer_;
  Span<Value> span_;
};

template <typename Value, typename Same = std::equal_to<>>
void expect(const std::string& what, const std::vector<Value>& got,
            const std::vector<Value>& wanted, Same same = {}) {
  if (const auto [own, other] = std::ranges::mismatch(got, wanted, same);
      own != got.end() || other != wanted.end()) {
    throw std::runtime_error(
        std::format("{}: wrong from position {} of {}", what, own - got.begin(), wanted.size()));
  }
}

template <typename Value>
bool is_near(Value got, Value wanted) {
  return std::abs(got - wanted) <=
         200 * std::numeric_limits<Value>::epsilon() * (1 + std::abs(wanted));
}

template <typename Value>
std::string label(const char* what, std::int64_t size) {
  return std::format("{} in float{}, size {}", what, 8 * sizeof(Value), size);
}

/// Gives the trees a batch with duplicates, zeros and indices to skip, and notes what it assigns.
template <typename Value>
void update(kernels::Trees<Value>& trees, std::int64_t count, bool one_value, Random& random,
            TreeCase<Value>& asked) {
  auto indices = several(count, [&] { return between(random, -1, asked.size); });
  for (std::size_t i = 4; i < indices.size(); i += 5) {
    indices[i] = indices[random() % i];
  }
  const auto values = quarters<Value>(random, one_value ? 1 : count, 0, 4);
  trees.update(Array(indices).span(), Array(values).span());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] >= 0 && indices[i] < asked.size) {
      asked.indices.push_back(indices[i]);
      asked.values.push_back(values[one_value ? 0 : i]);
    }
  }
}

template <typename Value>
void check_tree(std::int64_t size, const std::vector<std::int64_t>& batches, Random& random) {
  constexpr std::int64_t draws = 257;
  kernels::Trees<Value> trees(size);
  TreeCase<Value> asked{.size = size, .firsts = {0, 0, size}, .lasts = {size, 0, size}};
  for (const std::int64_t count : batches) {
    update(trees, std::abs(count), count < 0, random, asked);
  }
  const auto nodes = download(trees.nodes());
  const Value total = nodes.at(1).sum;
  for (int i = 0; i < 30; ++i) {
    asked.firsts.push_back(between(random, 0, size));
    asked.lasts.push_back(between(random, asked.firsts.back(), size));
  }
  // A draw is a search for the next quarter up from its mass.
  const std::uint64_t seed = random();
  for (std::int64_t draw = 0; draw < draws; ++draw) {
    const double mass = kernels::uniform(seed, draw) * static_cast<double>(total);
    asked.masses.push_back(std::min(total, static_cast<Value>((std::floor(mass * 4) + 1) / 4)));
  }
  asked.masses.insert(asked.masses.end(),
                      {0, -1, std::numeric_limits<Value>::quiet_NaN(), total, total + 1});
  auto answers = answer(asked);
  expect(label<Value>("update", size), nodes, answers.nodes);

  const Array<kernels::Node<Value>> ranges(std::ssize(asked.firsts));
  trees.query(Array(asked.firsts).span(), Array(asked.lasts).span(), ranges.span());
  expect(label<Value>("query", size), download(ranges.span()), answers.ranges);

  const Array<std::int64_t> found(std::ssize(asked.masses));
  trees.search(Array(asked.masses).span(), found.span());
  expect(label<Value>("search", size), download(found.span()), answers.found);

  const Array<std::int64_t> drawn(draws);
  trees.sample(seed, 1, drawn.span(), Array<Value>(draws).span());
  answers.found.resize(draws);
  expect(label<Value>("sample", size), download(drawn.span()), answers.found);
}

template <typename Value>
void check_weights(std::int64_t size, Random& random) {
  constexpr std::int64_t draws = 255;
  constexpr Value beta = 0.5;
  constexpr kernels::PriorityTransform<Value> transform{.alpha = 0.75, .epsilon = 0.125};
  const auto priorities = quarters<Value>(random, size, 0, 40);
  std::vector<std::int64_t> all(priorities.size());
  std::ranges::iota(all, 0);
  kernels::Trees<Value> trees(size);
  trees.update(Array(all).span(), Array(priorities).span(), transform);
  const Array<std::int64_t> drawn(draws);
  const Array<Value> weights(draws);
  trees.sample(random(), beta, drawn.span(), weights.span());
  const Value least = std::ranges::min(priorities) + transform.epsilon;
  std::vector<Value> wanted;
  for (const std::int64_t index : download(drawn.span())) {
    const Value own = priorities.at(static_cast<std::size_t>(index)) + transform.epsilon;
    wanted.push_back(std::pow(own / least, -beta * transform.alpha));
  }
  expect(label<Value>("weights", size), download(weights.span()), wanted, is_near<Value>);
}

template <typename Value>
int check_trees_of(Scale scale) {
  Random random(sizeof(Value) + std::to_underlying(scale));
  int cases = 0;
  for (const std::int64_t size : sizes_for(scale)) {
    // Up to 256 indices take one kernel, and more take others. Negative counts have one value.
    for (const auto& batches : std::vector<std::vector<std::int64_t>>{
             {0}, {1}, {256, 255}, {257}, {(2 * size) + 300, 0, 31, -3}, {40, -513}}) {
      check_tree<Value>(size, batches, random);
      ++cases;
    }
    check_weights<Value>(size, random);
    ++cases;
  }
  return cases;
}

struct Scenario {
  /// The mean length of an episode; 0 for one that never ends.
  std::int64_t length = 0;
  double gamma = 1;
  double lambda = 1;
  std::int64_t rows = 1;
  std::int64_t shift = 0;
};

template <typename Value>
void check_estimator(std::int64_t steps, const Scenario& scenario, Random& random) {
  const std::int64_t frames = steps * scenario.rows;
  EstimatorCase<Value> asked{.rewards = quarters<Value>(random, frames, -4, 4),
                             .values = quarters<Value>(random, frames, -4, 4),
                             .next_values = quarters<Value>(random, frames, -4, 4),
                             .rows = static_cast<std::size_t>(scenario.rows),
                             .gamma = static_cast<Value>(scenario.gamma),
                             .lambda = static_cast<Value>(scenario.lambda)};
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    const bool done = scenario.length > 0 && between(random, 1, scenario.length) == 1;
    asked.done.push_back(done ? 1 : 0);
    asked.terminated.push_back(done && random() % 2 == 0 ? 1 : 0);
  }
  const Array rewards(asked.rewards, scenario.shift);
  const Array values(asked.values);
  const Array next_values(asked.next_values);
  const Array<std::uint8_t> done(asked.done, scenario.shift);
  const Array<std::uint8_t> terminated(asked.terminated);
  const kernels::Transitions<Value> batch{.rewards = rewards.span(),
                                          .values = values.span(),
                                          .next_values = next_values.span(),
                                          .done = done.span().as<const bool>(),
                                          .terminated = terminated.span().as<const bool>(),
                                          .steps = scenario.rows > 1 ? steps : 0};
  const Array<Value> advantages(frames);
  const Array<Value> targets(frames, scenario.shift);
  const Array<Value> returns(frames);
  kernels::Estimator<Value> estimator(asked.gamma, asked.lambda);
  estimator.gae(batch, advantages.span(), targets.span());
  estimator.td_lambda(batch, returns.span());

  const auto wanted = answer(asked);
  const auto named = [&](const char* what) {
    return std::format("{}, {} rows, episodes of about {}", label<Value>(what, steps),
                       scenario.rows, scenario.length);
  };
  expect(named("advantages"), download(advantages.span()), wanted.advantages, is_near<Value>);
  expect(named("targets"), download(targets.span()), wanted.targets, is_near<Value>);
  expect(named("returns"), download(returns.span()), wanted.returns, is_near<Value>);
}

template <typename Value>
int check_estimators_of(Scale scale) {
  Random random(sizeof(Value) + std::to_underlying(scale));
  int cases = 0;
  auto sizes = sizes_for(scale);
  sizes.push_back(0);
  for (const std::int64_t size : sizes) {
    // Without discounting every sum is exact, and the last frame shows in the first.
    for (const Scenario& scenario :
         {Scenario{.length = 1, .gamma = 0.95, .lambda = 0.95},
          Scenario{.length = 10, .gamma = 0.95, .lambda = 0.9},
          Scenario{.length = 10, .gamma = 0.95, .lambda = 0}, Scenario{.length = 0},
          Scenario{.length = 3000, .rows = 3}, Scenario{.length = 500, .shift = 1}}) {
      check_estimator<Value>(size, scenario, random);
      ++cases;
    }
  }
  // More tiles than CarryAcrossTiles takes at once.
  check_estimator<Value>(scale == Scale::full ? 10'000'001 : 2'110'001, {.length = 0}, random);
  return cases + 1;
}

std::vector<std::byte> any_bytes(Random& random, std::int64_t count) {
  return several(count, [&] { return static_cast<std::byte>(between(random, 1, 255)); });
}

void check_padding(const std::vector<std::int64_t>& lengths, std::int64_t frame_bytes,
                   std::int64_t shift, Random& random) {
  PaddingCase asked{.offsets = {0}, .frame_bytes = frame_bytes};
  std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(asked.offsets));
  asked.unpadded = any_bytes(random, asked.offsets.back() * frame_bytes);
  const auto wanted = answer(asked);
  const kernels::Episodes episodes(asked.offsets);
  const Array<std::byte> padded(std::ssize(wanted.frames));
  const Array<std::uint8_t> mask(std::ssize(wanted.mask));
  const Array<std::byte> unpadded(std::ssize(asked.unpadded), shift);
  episodes.pad(Array(asked.unpadded, shift).span(), padded.span());
  episodes.mask(mask.span().as<bool>());
  episodes.unpad(Array(wanted.frames).span(), unpadded.span());
  const auto shape = std::format(" of {} episodes of up to {} frames of {} bytes", episodes.count(),
                                 episodes.longest(), frame_bytes);
  expect("pad" + shape, download(padded.span()), wanted.frames);
  expect("mask" + shape, download(mask.span()), wanted.mask);
  expect("unpad" + shape, download(unpadded.span()), asked.unpadded);
}

void check_gather(std::int64_t count, std::int64_t row_bytes, Random& random) {
  constexpr std::int64_t row_count = 37;
  const auto rows = any_bytes(random, row_count * row_bytes);
  const auto indices = several(count, [&] { return between(random, -1, row_count); });
  std::vector<std::byte> wanted(static_cast<std::size_t>(count * row_bytes));
  auto row = wanted.begin();
  for (const std::int64_t index : indices) {
    if (index >= 0 && index < row_count) {
      std::copy_n(rows.begin() + (index * row_bytes), row_bytes, row);
    }
    row += row_bytes;
  }
  const Array<std::byte> chosen(std::ssize(wanted));
  kernels::gather(Array(rows).span(), Array(indices).span(), chosen.span());
  expect(std::format("gather of {} rows of {} bytes", count, row_bytes), download(chosen.span()),
         wanted);
}

}  // namespace

int check_trees(Scale scale) {
  return check_trees_of<float>(scale) + check_trees_of<double>(scale);
}

int check_estimators(Scale scale) {
  return check_estimators_of<float>(scale) + check_estimators_of<double>(scale);
}

int check_rows(Scale scale) {
  Random random(std::to_underlying(scale));
  int cases = 0;
  // Each size of word, alone and several to a frame.
  for (const std::int64_t bytes : {1, 3, 4, 8, 12, 16, 32}) {
    std::vector<std::vector<std::int64_t>> batches{{}, {0}, {0, 3, 0}};
    batches.emplace_back(257, 1);
    batches.push_back(
        several(scale == Scale::full ? 1024 : 9, [&] { return between(random, 10, 1000); }));
    check_gather(0, bytes, random);
    ++cases;
    for (const std::int64_t size : sizes_for(scale)) {
      batches.push_back({size / 2, size, 1});
      check_gather(size, bytes, random);
      ++cases;
    }
    for (const auto& lengths : batches) {
      check_padding(lengths, bytes, 0, random);
      ++cases;
    }
    check_padding({5, 300}, bytes, 4, random);
    ++cases;
  }
  return cases;
}

}  // namespace rlbench::gpu_check
