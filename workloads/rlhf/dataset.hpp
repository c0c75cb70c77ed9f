#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "workloads/record/record.hpp"
#include "workloads/rlhf/token_file.hpp"

namespace rlbench::rlhf {

/// Tokenised rows in a mapped file; `load_dataset` makes one. Copies share the mapping, and any
/// number of threads may read at once.
class Dataset {
 public:
  /// Opens a cache's file without its source or tokenizer. Throws if it is damaged.
  [[nodiscard]] static Dataset open(const std::filesystem::path& file);

  Dataset(TokenFile tokens, std::filesystem::path file, bool built);

  [[nodiscard]] std::int64_t size() const { return std::ssize(tokens_.entries()); }
  [[nodiscard]] Kind kind() const { return tokens_.metadata().kind; }
  [[nodiscard]] std::int64_t length() const { return tokens_.metadata().length; }
  [[nodiscard]] Token eos() const { return tokens_.metadata().eos; }
  [[nodiscard]] const Counts& counts() const { return tokens_.metadata().counts; }
  [[nodiscard]] const Digest& key() const { return tokens_.metadata().key; }

  /// The cache file's path, which is empty when the tokens are kept in memory.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// Whether the tokens were made for this data set, rather than found in a file.
  [[nodiscard]] bool built() const { return built_; }

  [[nodiscard]] std::vector<Field> fields() const;

  /// Returns these rows, padded, as a record of shape [rows].
  [[nodiscard]] Record gather(std::span<const std::int64_t> rows) const;

  /// Writes these rows, padded, into a record of shape [rows] that has `fields()`.
  void gather(std::span<const std::int64_t> rows, const Record& batch) const;

 private:
  [[nodiscard]] const Entry& entry(std::int64_t row) const;
  void pad(std::span<const Token> tokens, std::int64_t* ids, std::int64_t* mask) const;

  TokenFile tokens_;
  std::filesystem::path file_;
  bool built_;
  // Padding and masks are copied from these vectors, since memcpy uses the widest stores that the
  // processor has.
  std::vector<std::int64_t> padding_;
  std::vector<std::int64_t> ones_then_zeros_;
};

/// Returns the `input_ids`, `attention_mask` and `prompt_rindex` of a batch of prompts, with `eos`
/// and a mask of 0 from each row's `prompt_rindex` on. So the prompt's last token is hidden too.
[[nodiscard]] Record mask_label(const Record& batch, Token eos);

}  // namespace rlbench::rlhf
