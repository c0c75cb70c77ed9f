#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/envs/random.hpp"

namespace rlbench::benchmarks {

/// Draws text in a made-up language, whose words are about as unevenly common as a real one's. The
/// language and the number of words in each row are the same for every seed.
class Corpus {
 public:
  explicit Corpus(std::uint64_t seed) : random_(seed), lexicon_(lexicon_size) {
    constexpr auto syllables = std::to_array<std::string_view>(
        {"a",  "an", "be", "co", "de", "el", "fi", "go", "ha", "i",  "ing", "ke",
         "lo", "mu", "né", "o",  "pa", "re", "s",  "th", "ti", "un", "ve",  "wo"});
    envs::Random fixed;
    for (std::size_t rank = 0; rank < lexicon_size; ++rank) {
      for (std::size_t part = 0; part < (rank < 20 ? 1 : 2 + (rank % 2)); ++part) {
        lexicon_[rank] += syllables[fixed.bits() % syllables.size()];
      }
    }
  }

  /// Returns a sentence of `words` words, each with a space before it.
  std::string sentence(int words) {
    std::string text;
    for (; words > 0; --words) {
      const double rank = std::pow(double{lexicon_size}, random_.uniform(0, 1));
      text.append(" ").append(lexicon_[static_cast<std::size_t>(rank) - 1]);
    }
    return text + ".";
  }

  /// Returns JSON Lines with the fields of both kinds of data set, and `post_words` to a prompt on
  /// average. No row is dropped: the summaries have five words or more, and differ in their number.
  std::string rows(int count, int post_words) {
    std::string text;
    for (int row = 0; row < count; ++row) {
      const std::string post = sentence((post_words / 2) + (row % (post_words + 1)));
      const std::string chosen = sentence(5);
      const std::string rejected = sentence(6);
      text += fmt::format(R"({{"id": {}, "prompt": "{}\nTL;DR:", )", row, post);
      text +=
          fmt::format(R"("label": "{0}", "chosen": "{0}", "rejected": "{1}"}})", chosen, rejected);
      text += '\n';
    }
    return text;
  }

 private:
  static constexpr std::size_t lexicon_size = 500;

  envs::Random random_;
  std::vector<std::string> lexicon_;
};

}  // namespace rlbench::benchmarks
