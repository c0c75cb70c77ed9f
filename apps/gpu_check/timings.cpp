#include "apps/gpu_check/timings.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <format>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>

#include "apps/gpu_check/baseline.hpp"
#include "workloads/kernels/estimator.hpp"
#include "workloads/kernels/rows.hpp"
#include "workloads/kernels/trees.hpp"

namespace rlbench::gpu_check {
namespace {

using kernels::Buffer;
using Work = std::function<void()>;

constexpr double update_target = 10;
constexpr double bandwidth_target = 0.6;

struct Sizes {
  std::int64_t leaves = 1'000'000;
  std::int64_t large_batch = 65'536;
  std::int64_t frames = 10'000'000;
  /// Calls between two events: enough to hide their resolution of half a microsecond.
  int calls = 20;
  int turns = 15;
};

class KernelTimer {
 public:
  explicit KernelTimer(const Sizes& sizes)
      : sizes_(sizes), random_(static_cast<std::uint64_t>(sizes.leaves)) {}

  [[nodiscard]] std::vector<Timing> run() && {
    time_trees<float>();
    time_trees<double>();
    time_frames<float>();
    time_frames<double>();
    return std::move(timings_);
  }

 private:
  std::int64_t below(std::int64_t end) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(end));
  }

  /// From 0 to below `end`.
  template <typename Value>
  Buffer<Value> whole_numbers(std::int64_t count, std::int64_t end) {
    std::vector<Value> values(static_cast<std::size_t>(count));
    std::ranges::generate(values, [&] { return static_cast<Value>(below(end)); });
    return Buffer<Value>(values);
  }

  /// Records the median times of both, over turns that alternate. The first turn loads the kernels
  /// and is left out.
  void time_against(Timing timing, const Work& kernel, const Work& baseline) {
    std::vector<double> own;
    std::vector<double> other;
    for (int turn = 0; turn <= sizes_.turns; ++turn) {
      own.push_back(seconds_per_call(kernel));
      other.push_back(seconds_per_call(baseline));
    }
    const auto median = [](std::vector<double> seconds) {
      seconds.erase(seconds.begin());
      std::ranges::sort(seconds);
      return seconds.at(seconds.size() / 2);
    };
    timing.seconds = median(own);
    timing.baseline_seconds = median(other);
    timings_.push_back(std::move(timing));
  }

  [[nodiscard]] double seconds_per_call(const Work& work) const {
    const auto queue = [&] {
      for (int call = 0; call < sizes_.calls; ++call) {
        work();
      }
    };
    return kernels::runtime::seconds_of(queue) / sizes_.calls;
  }

  /// `traffic` is the bytes that the kernel must read and write. A copy of half has as much.
  void time_against_copy(std::string name, std::int64_t traffic, std::optional<double> target,
                         const Work& kernel) {
    const Buffer<std::byte> from(traffic / 2);
    const Buffer<std::byte> to(traffic / 2);
    time_against({.kernel = std::move(name), .baseline = "copy", .target = target}, kernel, [&] {
      kernels::runtime::copy(to.span().data(), from.span().data(), to.span().size_bytes());
    });
  }

  template <typename Value>
  static std::string label(const std::string& what) {
    return std::format("{}, float{}", what, 8 * sizeof(Value));
  }

  template <typename Value>
  void time_update(std::int64_t count, std::optional<double> target) {
    kernels::Trees<Value> trees(sizes_.leaves);
    const std::int64_t capacity = trees.nodes().size() / 2;
    const auto filled = [&](Value value) {
      return Buffer<Value>(std::vector(static_cast<std::size_t>(2 * capacity), value));
    };
    const auto sums = filled(0);
    const auto minima = filled(std::numeric_limits<Value>::max());
    const auto indices = whole_numbers<std::int64_t>(count, sizes_.leaves);
    const auto values = whole_numbers<Value>(count, 100);
    const auto rebuild = [&](Value* nodes, bool adds) {
      kernels::launch(WriteInOrder<Value>{.leaves = nodes + capacity,
                                          .indices = indices.span().data(),
                                          .values = values.span().data(),
                                          .count = count},
                      1);
      for (std::int64_t first = capacity / 2; first > 0; first /= 2) {
        kernels::launch_for_each(RebuildLevel<Value>{.nodes = nodes, .first = first, .sums = adds},
                                 first);
      }
    };
    time_against(
        {.kernel = label<Value>(std::format("update {} of {} leaves", count, sizes_.leaves)),
         .baseline = "rebuild",
         .target = target},
        [&] { trees.update(indices.span(), values.span()); },
        [&] {
          rebuild(sums.span().data(), true);
          rebuild(minima.span().data(), false);
        });
    const auto root = [](auto nodes) { return kernels::download(nodes.part(1, 1)).front(); };
    if (root(trees.nodes()) !=
        kernels::Node<Value>{.sum = root(sums.span()), .min = root(minima.span())}) {
      throw std::runtime_error("the update and the baseline made different trees");
    }
  }

  template <typename Value>
  void time_trees() {
    const std::int64_t count = sizes_.large_batch;
    time_update<Value>(256, update_target);
    time_update<Value>(count, std::nullopt);

    kernels::Trees<Value> trees(sizes_.leaves);
    std::vector<std::int64_t> all(static_cast<std::size_t>(sizes_.leaves));
    std::ranges::iota(all, 0);
    trees.update(Buffer<std::int64_t>(all).span(), whole_numbers<Value>(sizes_.leaves, 3).span(),
                 {.epsilon = 1});
    const auto firsts = whole_numbers<std::int64_t>(count, sizes_.leaves / 2);
    const auto lasts = whole_numbers<std::int64_t>(count, sizes_.leaves);
    const auto masses = whole_numbers<Value>(count, 2 * sizes_.leaves);
    const Buffer<kernels::Node<Value>> ranges(count);
    const Buffer<std::int64_t> found(count);
    const Buffer<Value> weights(count);
    // A node for each level is the least that a walk reads.
    const std::int64_t walks = count * std::bit_width(all.size()) * std::int64_t{sizeof(Value)};
    const auto named = [&](const char* verb) {
      return label<Value>(std::format("{} {} in {} leaves", verb, count, sizes_.leaves));
    };
    time_against_copy(named("query"), 2 * walks, std::nullopt,
                      [&] { trees.query(firsts.span(), lasts.span(), ranges.span()); });
    time_against_copy(named("search"), walks, std::nullopt,
                      [&] { trees.search(masses.span(), found.span()); });
    time_against_copy(named("sample"), walks, std::nullopt,
                      [&] { trees.sample(1, Value{0.5}, found.span(), weights.span()); });
  }

  template <typename Value>
  void time_frames() {
    constexpr std::int64_t size = sizeof(Value);
    const std::int64_t frames = sizes_.frames;
    std::vector<std::int64_t> offsets{0};
    std::vector<std::uint8_t> ends(static_cast<std::size_t>(frames));
    while (offsets.back() < frames) {
      offsets.push_back(std::min(frames, offsets.back() + 10 + below(991)));
      ends[static_cast<std::size_t>(offsets.back() - 1)] = 1;
    }
    const Buffer<Value> rewards = whole_numbers<Value>(frames, 10);
    const auto values = whole_numbers<Value>(frames, 10);
    const auto next_values = whole_numbers<Value>(frames, 10);
    const Buffer<std::uint8_t> done(ends);
    const Buffer<std::uint8_t> terminated(ends);
    const Buffer<Value> advantages(frames);
    const Buffer<Value> targets(frames);
    const kernels::Transitions<Value> batch{.rewards = rewards.span(),
                                            .values = values.span(),
                                            .next_values = next_values.span(),
                                            .done = done.span().as<const bool>(),
                                            .terminated = terminated.span().as<const bool>()};
    const auto named = [&](const char* verb) {
      return label<Value>(std::format("{} {} frames", verb, frames));
    };
    kernels::Estimator<Value> estimator(static_cast<Value>(0.99), static_cast<Value>(0.95));
    time_against_copy(named("GAE of"), frames * ((5 * size) + 2), bandwidth_target,
                      [&] { estimator.gae(batch, advantages.span(), targets.span()); });
    time_against_copy(named("TD(lambda) of"), frames * ((3 * size) + 2), std::nullopt,
                      [&] { estimator.td_lambda(batch, targets.span()); });

    const kernels::Episodes episodes(offsets);
    const auto unpadded = rewards.span().template as<std::byte>();
    const Buffer<std::byte> padded(episodes.count() * episodes.longest() * size);
    const Buffer<bool> mask(padded.size() / size);
    time_against_copy(named("pad"), unpadded.size() + padded.size(), bandwidth_target,
                      [&] { episodes.pad(unpadded, padded.span()); });
    time_against_copy(named("unpad"), 2 * unpadded.size(), bandwidth_target,
                      [&] { episodes.unpad(padded.span(), unpadded); });
    time_against_copy(named("mask"), mask.size(), std::nullopt,
                      [&] { episodes.mask(mask.span()); });

    constexpr std::int64_t row_frames = 1000;
    const auto indices = whole_numbers<std::int64_t>(frames / row_frames, frames / row_frames);
    time_against_copy(named("gather"), 2 * unpadded.size(), std::nullopt, [&] {
      kernels::gather(unpadded, indices.span(), targets.span().template as<std::byte>());
    });
  }

  Sizes sizes_;
  std::mt19937_64 random_;
  std::vector<Timing> timings_;
};

}  // namespace

std::vector<Timing> time_kernels(Scale scale) {
  constexpr Sizes quick{
      .leaves = 1000, .large_batch = 1024, .frames = 10'000, .calls = 1, .turns = 1};
  auto timings = KernelTimer(scale == Scale::full ? Sizes{} : quick).run();
  if (scale == Scale::quick) {
    for (auto& timing : timings) {
      timing.target.reset();
    }
  }
  return timings;
}

}  // namespace rlbench::gpu_check
