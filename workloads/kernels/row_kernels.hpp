#pragma once

#include <cstdint>

#include "workloads/kernels/launch.hpp"

namespace rlbench::kernels {

using WideWord = Pack<std::uint32_t, widest_access / sizeof(std::uint32_t)>;

/// Cuts each padded row into segments, one for a warp, whose lanes take neighbouring words.
template <typename Word>
struct Segments {
  static constexpr int lanes = 32;
  /// A lane loads all its words before it stores the first, which keeps enough reads in flight to
  /// fill the bus.
  static constexpr int words_per_lane = sizeof(Word) <= 4 ? 16 : 8;
  static constexpr int words = lanes * words_per_lane;

  /// Where a lane starts. It takes the words that are 0, 32, 64 ... past its first.
  struct Position {
    /// The index of the lane's first word, in the padded and the unpadded form.
    std::int64_t padded;
    std::int64_t unpadded;
    /// The words from there to the episode's end and to the row's end, at most a segment.
    int in_episode;
    int in_row;
  };

  const std::int64_t* offsets;
  std::int64_t frame_words;
  std::int64_t row_words;
  std::int64_t per_row;

  [[nodiscard]] std::int64_t items_for(std::int64_t episodes) const {
    return episodes * per_row * lanes;
  }

  [[nodiscard]] RLBENCH_HOST_DEVICE Position position_of(std::int64_t item) const {
    const std::int64_t segment = item / lanes;
    const std::int64_t episode = segment / per_row;
    const std::int64_t column = ((segment - (episode * per_row)) * words) + (item % lanes);
    const std::int64_t start = offsets[episode];
    const auto until = [column](std::int64_t end) {
      const std::int64_t distance = end > column ? end - column : 0;
      return distance < words ? static_cast<int>(distance) : words;
    };
    return {.padded = (episode * row_words) + column,
            .unpadded = (start * frame_words) + column,
            .in_episode = until((offsets[episode + 1] - start) * frame_words),
            .in_row = until(row_words)};
  }
};

template <typename Word, bool Pads>
struct MoveEpisodes {
  using RowSegments = Segments<Word>;
  RowSegments segments;
  const Word* from;
  Word* to;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto position = segments.position_of(item);
    const std::int64_t source = Pads ? position.unpadded : position.padded;
    const std::int64_t destination = Pads ? position.padded : position.unpadded;
    const int end = Pads ? position.in_row : position.in_episode;
    if (end == 0) {
      return;
    }
    Pack<Word, RowSegments::words_per_lane> words{};
    RLBENCH_UNROLL
    for (int i = 0; i < RowSegments::words_per_lane; ++i) {
      if (const int past = i * RowSegments::lanes; past < position.in_episode) {
        words[i] = from[source + past];
      }
    }
    RLBENCH_UNROLL
    for (int i = 0; i < RowSegments::words_per_lane; ++i) {
      if (const int past = i * RowSegments::lanes; past < end) {
        to[destination + past] = words[i];
      }
    }
  }
};

struct MaskEpisodes {
  using RowSegments = Segments<bool>;
  RowSegments segments;
  bool* real;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto position = segments.position_of(item);
    RLBENCH_UNROLL
    for (int past = 0; past < RowSegments::words; past += RowSegments::lanes) {
      if (past < position.in_row) {
        real[position.padded + past] = past < position.in_episode;
      }
    }
  }
};

/// Copies the rows that `indices` name. An item is a word of the output.
template <typename Word>
struct GatherRows {
  const Word* rows;
  std::int64_t row_count;
  std::int64_t row_words;
  const std::int64_t* indices;
  Word* chosen;

  RLBENCH_HOST_DEVICE void operator()(std::int64_t item) const {
    const std::int64_t row = indices[item / row_words];
    Word word{};
    if (row >= 0 && row < row_count) {
      word = rows[(row * row_words) + (item % row_words)];
    }
    chosen[item] = word;
  }
};

}  // namespace rlbench::kernels
