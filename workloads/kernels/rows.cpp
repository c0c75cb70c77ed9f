#include "workloads/kernels/rows.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "workloads/kernels/row_kernels.hpp"

namespace rlbench::kernels {
namespace {

std::int64_t longest_of(std::span<const std::int64_t> offsets) {
  if (offsets.empty() || offsets.front() != 0 || !std::ranges::is_sorted(offsets)) {
    throw std::invalid_argument("the offsets of episodes must start at 0 and never fall");
  }
  std::int64_t longest = 0;
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    longest = std::max(longest, offsets[i] - offsets[i - 1]);
  }
  return longest;
}

std::int64_t product(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(left, right, &result)) {
    throw std::length_error("the padded batch is larger than any memory; split it");
  }
  return result;
}

/// 0 when there are no rows, and so no bytes.
std::int64_t bytes_per_row(const char* what, std::int64_t bytes, std::int64_t rows) {
  if (rows == 0 ? bytes != 0 : bytes % rows != 0) {
    throw std::invalid_argument("the " + std::to_string(bytes) + " bytes of " + what + " are not " +
                                std::to_string(rows) + " rows of one size");
  }
  return rows == 0 ? 0 : bytes / rows;
}

/// Calls `use(from, to, words per row)` with the widest word that the addresses and the row allow.
template <typename Use>
void in_widest_words(Span<const std::byte> from, Span<std::byte> to, std::int64_t row_bytes,
                     const Use& use) {
  const auto fits = [&]<typename Word>(Word) {
    constexpr auto size = static_cast<std::int64_t>(sizeof(Word));
    if (row_bytes % size != 0 || !is_aligned(from.data(), size) || !is_aligned(to.data(), size)) {
      return false;
    }
    use(from.as<const Word>().data(), to.as<Word>().data(), row_bytes / size);
    return true;
  };
  if (!fits(WideWord{}) && !fits(std::uint64_t{}) && !fits(std::uint32_t{})) {
    fits(std::uint8_t{});
  }
}

template <typename Word>
Segments<Word> segments_of(const Buffer<std::int64_t>& offsets, std::int64_t longest,
                           std::int64_t frame_words) {
  return {.offsets = offsets.span().data(),
          .frame_words = frame_words,
          .row_words = longest * frame_words,
          .per_row = divide_up(longest * frame_words, Segments<Word>::words)};
}

}  // namespace

Episodes::Episodes(std::span<const std::int64_t> offsets)
    : longest_(longest_of(offsets)), frames_(offsets.back()), offsets_(offsets) {}

template <bool Pads>
void Episodes::move(Span<const std::byte> from, Span<std::byte> to) const {
  const auto frame_bytes = bytes_per_row("unpadded", Pads ? from.size() : to.size(), frames_);
  expect_size("padded", Pads ? to.size() : from.size(),
              product(product(count(), longest_), frame_bytes));
  in_widest_words(
      from, to, frame_bytes,
      [&]<typename Word>(const Word* source, Word* destination, std::int64_t words) {
        const auto segments = segments_of<Word>(offsets_, longest_, words);
        launch_for_each(
            MoveEpisodes<Word, Pads>{.segments = segments, .from = source, .to = destination},
            segments.items_for(count()));
      });
}

void Episodes::pad(Span<const std::byte> unpadded, Span<std::byte> padded) const {
  move<true>(unpadded, padded);
}

void Episodes::unpad(Span<const std::byte> padded, Span<std::byte> unpadded) const {
  move<false>(padded, unpadded);
}

void Episodes::mask(Span<bool> real) const {
  expect_size("the mask", real.size(), product(count(), longest_));
  const auto segments = segments_of<bool>(offsets_, longest_, 1);
  launch_for_each(MaskEpisodes{.segments = segments, .real = real.data()},
                  segments.items_for(count()));
}

void gather(Span<const std::byte> rows, Span<const std::int64_t> indices, Span<std::byte> chosen) {
  const auto row_bytes = bytes_per_row("chosen", chosen.size(), indices.size());
  if (row_bytes == 0) {
    return;
  }
  const std::int64_t row_count = rows.size() / row_bytes;
  expect_size("rows", rows.size(), row_count * row_bytes);
  in_widest_words(rows, chosen, row_bytes,
                  [&]<typename Word>(const Word* source, Word* destination, std::int64_t words) {
                    launch_for_each(GatherRows<Word>{.rows = source,
                                                     .row_count = row_count,
                                                     .row_words = words,
                                                     .indices = indices.data(),
                                                     .chosen = destination},
                                    indices.size() * words);
                  });
}

}  // namespace rlbench::kernels
