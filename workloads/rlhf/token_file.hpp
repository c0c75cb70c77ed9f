#pragma once

// The cache's format, which docs/library/rlhf.md describes. The structs here are stored as they
// are.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/files/descriptor.hpp"
#include "workloads/rlhf/digest.hpp"
#include "workloads/rlhf/tokenizer.hpp"

namespace rlbench::rlhf {

inline constexpr std::uint64_t format_version = 1;

/// Beyond any model's context, and small enough for a padded row to fit in memory.
inline constexpr std::int64_t max_length = std::int64_t{1} << 24U;

// NOLINTNEXTLINE(performance-enum-size): stored
enum class Kind : std::uint32_t { prompt = 0, pairwise = 1 };

/// What became of the rows of the source.
struct Counts {
  std::int64_t read = 0;
  std::int64_t too_long = 0;   ///< Prompts dropped for leaving no room for an EOS.
  std::int64_t identical = 0;  ///< Pairs dropped for equal summaries.
  std::int64_t too_short = 0;  ///< Pairs dropped for a summary of under five words.
  std::int64_t truncated = 0;  ///< Pairs kept, with either side cut to the length.

  bool operator==(const Counts&) const = default;
};

struct Metadata {
  Digest key{};
  Kind kind = Kind::prompt;
  Token eos = 0;
  std::int64_t length = 0;
  Counts counts;
};

/// Where a row's tokens are.
struct Entry {
  std::uint64_t start = 0;
  std::uint32_t first = 0;  ///< The number of the row's tokens; in a pair, of the chosen side's.
  /// The number of the prompt's tokens; in a pair, of the rejected side's, which follow the chosen.
  std::uint32_t second = 0;
};

/// Writes rows to an empty file as they come.
class TokenWriter {
 public:
  /// Starts writing to `file`, which errors call `name`.
  TokenWriter(const files::Descriptor& file, std::filesystem::path name);

  void add_prompt(std::span<const Token> tokens, std::size_t prompt_tokens);
  void add_pair(std::span<const Token> chosen, std::span<const Token> rejected);
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  void finish(const Metadata& metadata);

 private:
  void append(std::span<const std::byte> bytes);
  void flush();

  const files::Descriptor* file_;
  std::filesystem::path name_;
  std::string pending_;
  Hasher checksum_;  // The checksum of the bytes flushed so far.
  std::vector<Entry> entries_;
  std::uint64_t tokens_ = 0;
};

/// A whole, undamaged file, mapped into memory. Copies share the mapping.
class TokenFile {
 public:
  /// Maps and verifies all of `file`, and throws if it is damaged. Errors call the file `name`.
  TokenFile(const files::Descriptor& file, const std::filesystem::path& name);

  [[nodiscard]] const Metadata& metadata() const { return metadata_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::span<const Token> tokens() const { return tokens_; }

 private:
  [[nodiscard]] bool lay_out(std::string_view bytes);

  std::shared_ptr<void> mapping_;
  Metadata metadata_;
  std::span<const Entry> entries_;
  std::span<const Token> tokens_;
};

}  // namespace rlbench::rlhf
