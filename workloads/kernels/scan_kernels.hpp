#pragma once

// A frame's estimate is an affine function of the next frame's, with a scale of 0 where the trace
// is cut. Such functions compose, so three launches scan them, and no block ever waits for another:
// SummariseTiles composes each tile's, CarryAcrossTiles scans those, and FinishTiles scans within
// the tiles. The first reads a tile only as far as its first cut, so most frames are read once.

#include <cstdint>

#include "workloads/kernels/estimator.hpp"
#include "workloads/kernels/launch.hpp"

namespace rlbench::kernels {

/// Applies `map` to `x`. A scale of 0 stops even a NaN, which would otherwise spread to other
/// episodes.
template <typename Value>
RLBENCH_HOST_DEVICE Value evaluate(Affine<Value> map, Value x) {
  return map.scale == 0 ? map.offset : map.offset + (map.scale * x);
}

template <typename Value>
RLBENCH_HOST_DEVICE Affine<Value> unchanged() {
  return {.offset = 0, .scale = 1};
}

/// Composes two frames' functions. This is associative, but not commutative.
struct Compose {
  template <typename Value>
  RLBENCH_HOST_DEVICE Affine<Value> operator()(Affine<Value> later, Affine<Value> earlier) const {
    return {.offset = evaluate(earlier, later.offset), .scale = earlier.scale * later.scale};
  }
};

/// Reads the frames as affine functions. A tile is a series of chunks, and a chunk is a group of
/// neighbouring frames for each thread of a block.
template <typename Value>
struct Recurrence {
  static constexpr int threads = 128;
  static constexpr int group_frames = widest_access / sizeof(Value);
  static constexpr std::int64_t chunk_frames = std::int64_t{threads} * group_frames;
  /// A tile is several episodes long, so that SummariseTiles reads a small share of it.
  static constexpr std::int64_t tile_frames = 4096;

  using Values = Pack<Value, group_frames>;

  struct Group {
    Values values;
    Pack<Affine<Value>, group_frames> maps;

    [[nodiscard]] RLBENCH_HOST_DEVICE Affine<Value> map() const {
      Affine<Value> all = maps[group_frames - 1];
      RLBENCH_UNROLL
      for (int i = group_frames - 2; i >= 0; --i) {
        all = Compose()(all, maps[i]);
      }
      return all;
    }
  };

  const Value* rewards;
  const Value* values;  ///< This array is null for TD(lambda).
  const Value* next_values;
  const bool* done;
  const bool* terminated;
  std::int64_t frames;
  std::int64_t steps;
  Value gamma;
  Value lambda;
  bool aligned;  ///< Whether every array, the outputs too, can be accessed in whole groups.

  /// The first frame of a thread's group. Thread 0 takes a chunk's last group, so that a forward
  /// scan runs backwards in time.
  RLBENCH_HOST_DEVICE static std::int64_t first_frame(std::int64_t chunk, int thread) {
    return chunk + (std::int64_t{threads - 1 - thread} * group_frames);
  }

  [[nodiscard]] RLBENCH_HOST_DEVICE bool is_whole(std::int64_t first) const {
    return aligned && first + group_frames <= frames;
  }

  [[nodiscard]] RLBENCH_HOST_DEVICE Group read(std::int64_t first) const {
    return is_whole(first) ? read_as<true>(first) : read_as<false>(first);
  }

  RLBENCH_HOST_DEVICE void write(const Values& group, Value* array, std::int64_t first) const {
    if (is_whole(first)) {
      group.store(array + first);
      return;
    }
    RLBENCH_UNROLL
    for (int i = 0; i < group_frames; ++i) {
      if (first + i < frames) {
        array[first + i] = group[i];
      }
    }
  }

  /// Loads a group of `array`. Frames past the end read as zeros.
  template <bool Whole, typename Item>
  RLBENCH_HOST_DEVICE Pack<Item, group_frames> load(const Item* array, std::int64_t first) const {
    if constexpr (Whole) {
      return Pack<Item, group_frames>::load(array + first);
    } else {
      Pack<Item, group_frames> group{};
      RLBENCH_UNROLL
      for (int i = 0; i < group_frames; ++i) {
        group[i] = first + i < frames ? array[first + i] : Item{};
      }
      return group;
    }
  }

  template <bool Whole>
  [[nodiscard]] RLBENCH_HOST_DEVICE Group read_as(std::int64_t first) const {
    const auto reward = load<Whole>(rewards, first);
    const auto next_value = load<Whole>(next_values, first);
    const auto is_done = load<Whole>(done, first);
    const auto is_terminated = load<Whole>(terminated, first);
    Group group{.values = values != nullptr ? load<Whole>(values, first) : Values{}, .maps = {}};
    std::int64_t step = first < steps ? first : first % steps;
    RLBENCH_UNROLL
    for (int i = 0; i < group_frames; ++i) {
      step = step + 1 == steps ? 0 : step + 1;
      const Value scale = is_done[i] || step == 0 ? 0 : gamma * lambda;
      // In TD(lambda) the trace takes the place of that share of the next value.
      const Value weight = values != nullptr ? gamma : gamma - scale;
      const Value bootstrap = is_terminated[i] ? 0 : weight * next_value[i];
      group.maps[i] = {.offset = reward[i] + bootstrap - group.values[i], .scale = scale};
    }
    return group;
  }
};

template <typename Value>
struct SummariseTiles {
  using Frames = Recurrence<Value>;
  static constexpr int threads = Frames::threads;
  Frames frames;
  Affine<Value>* tile_maps;

  template <typename Block>
  RLBENCH_HOST_DEVICE void operator()(Block& block) const {
    auto maps = block.template locals<Affine<Value>>();
    auto tile_map = unchanged<Value>();
    const std::int64_t tile = block.index() * Frames::tile_frames;
    for (std::int64_t chunk = tile; chunk < tile + Frames::tile_frames && tile_map.scale != 0;
         chunk += Frames::chunk_frames) {
      block.each([&](int thread) {
        maps[thread] = frames.read(Frames::first_frame(chunk, thread)).map();
      });
      tile_map = Compose()(block.scan(maps, unchanged<Value>(), Compose()), tile_map);
    }
    block.each([&](int thread) {
      if (thread == 0) {
        tile_maps[block.index()] = tile_map;
      }
    });
  }
};

/// Computes each tile's carry, in one block. The carry is the estimate of the frame that follows
/// the tile.
template <typename Value>
struct CarryAcrossTiles {
  static constexpr int threads = 512;
  const Affine<Value>* tile_maps;
  Value* carries;
  std::int64_t tiles;

  template <typename Block>
  RLBENCH_HOST_DEVICE void operator()(Block& block) const {
    auto maps = block.template locals<Affine<Value>>();
    Value carry = 0;
    for (std::int64_t last = tiles - 1; last >= 0; last -= threads) {
      block.each([&](int thread) {
        maps[thread] = thread <= last ? tile_maps[last - thread] : unchanged<Value>();
      });
      const auto all = block.scan(maps, unchanged<Value>(), Compose());
      block.each([&](int thread) {
        if (thread <= last) {
          carries[last - thread] = evaluate(maps[thread], carry);
        }
      });
      carry = evaluate(all, carry);
    }
  }
};

template <typename Value>
struct FinishTiles {
  using Frames = Recurrence<Value>;
  static constexpr int threads = Frames::threads;
  Frames frames;
  const Value* carries;  ///< This array is null when no trace leaves its tile.
  Value* estimates;
  Value* targets;  ///< This array is null for TD(lambda).

  template <typename Block>
  RLBENCH_HOST_DEVICE void operator()(Block& block) const {
    auto groups = block.template locals<typename Frames::Group>();
    auto maps = block.template locals<Affine<Value>>();
    Value carry = carries != nullptr ? carries[block.index()] : 0;
    const std::int64_t tile = block.index() * Frames::tile_frames;
    for (std::int64_t chunk = tile + Frames::tile_frames - Frames::chunk_frames; chunk >= tile;
         chunk -= Frames::chunk_frames) {
      if (chunk >= frames.frames) {
        continue;
      }
      block.each([&](int thread) {
        groups[thread] = frames.read(Frames::first_frame(chunk, thread));
        maps[thread] = groups[thread].map();
      });
      const auto all = block.scan(maps, unchanged<Value>(), Compose());
      block.each([&](int thread) {
        finish(groups[thread], evaluate(maps[thread], carry), Frames::first_frame(chunk, thread));
      });
      carry = evaluate(all, carry);
    }
  }

  RLBENCH_HOST_DEVICE void finish(const Frames::Group& group, Value next,
                                  std::int64_t first) const {
    typename Frames::Values estimate{};
    typename Frames::Values target{};
    RLBENCH_UNROLL
    for (int i = Frames::group_frames - 1; i >= 0; --i) {
      next = evaluate(group.maps[i], next);
      estimate[i] = next;
      target[i] = next + group.values[i];
    }
    frames.write(estimate, estimates, first);
    if (targets != nullptr) {
      frames.write(target, targets, first);
    }
  }
};

}  // namespace rlbench::kernels
