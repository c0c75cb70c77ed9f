#include "workloads/rlhf/tokenize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <boost/nowide/utf/utf.hpp>
#include <limits>
#include <string_view>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/rlhf/rows.hpp"
#include "workloads/threads/affinity.hpp"
#include "workloads/threads/cache_line.hpp"
#include "workloads/threads/pinned_thread_pool.hpp"

namespace rlbench::rlhf {
namespace {

constexpr int min_words = 5;

// Rows are read, encoded and written in blocks of this many for each thread: enough to even out
// their lengths, and few enough to stay in the processor's cache.
constexpr std::size_t rows_per_thread = 128;

/// One row on its way. Its buffers serve block after block.
struct alignas(threads::cache_line) Job {
  Row row;
  std::string joined;
  std::vector<Token> first;
  std::vector<Token> second;
};

/// As for Python's str.split.
bool is_space(char32_t c) {
  return (c >= 0x09 && c <= 0x0D) || (c >= 0x1C && c <= 0x20) || (c >= 0x2000 && c <= 0x200A) ||
         (c >= 0x85 &&
          std::u32string_view(U"\x85\xA0\x1680\x2028\x2029\x202F\x205F\x3000").contains(c));
}

bool is_too_short(const std::string& text) {
  int words = 0;
  bool in_word = false;
  for (auto next = text.begin(); next != text.end() && words < min_words;) {
    const bool letter = !is_space(boost::nowide::utf::utf_traits<char>::decode_valid(next));
    words += letter && !in_word ? 1 : 0;
    in_word = letter;
  }
  return words < min_words;
}

class Pipeline {
 public:
  Pipeline(TextFile& text, const Source& source, const Tokenizer& tokenizer, TokenWriter& writer)
      : text_(&text), source_(&source), tokenizer_(&tokenizer), writer_(&writer) {}

  [[nodiscard]] const Counts& counts() const { return counts_; }

  /// Fills as many of `jobs` as there are rows worth encoding, and returns those.
  std::span<Job> read(std::span<Job> jobs) {
    const auto max_rows = source_->max_rows.value_or(std::numeric_limits<std::int64_t>::max());
    std::size_t filled = 0;
    while (filled < jobs.size() && counts_.read < max_rows &&
           read_row(*text_, source_->fields, jobs[filled].row)) {
      ++counts_.read;
      const auto& texts = jobs[filled].row.texts;
      if (pairwise() && texts[1] == texts[2]) {
        ++counts_.identical;
      } else if (pairwise() && (is_too_short(texts[1]) || is_too_short(texts[2]))) {
        ++counts_.too_short;
      } else {
        ++filled;
      }
    }
    return jobs.first(filled);
  }

  /// The only part that several threads call at once.
  void encode(Job& job) const {
    const auto& texts = job.row.texts;
    try {
      if (pairwise()) {
        tokenizer_->encode(job.joined.assign(texts[0]).append("\n").append(texts[1]), job.first);
        tokenizer_->encode(job.joined.assign(texts[0]).append("\n").append(texts[2]), job.second);
      } else {
        tokenizer_->encode(job.joined.assign(texts[0]).append(texts[1]), job.first);
        if (job.first.size() < length()) {
          tokenizer_->encode(texts[0], job.second);
        }
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}:{}: {}", text_->path().string(), job.row.line, error.what()),
                  error.hint());
    }
  }

  void write(const Job& job) {
    if (pairwise()) {
      counts_.truncated += std::max(job.first.size(), job.second.size()) > length() ? 1 : 0;
      writer_->add_pair(cut(job.first), cut(job.second));
    } else if (job.first.size() < length()) {
      writer_->add_prompt(job.first, cut(job.second).size());
    } else {
      ++counts_.too_long;
    }
  }

 private:
  [[nodiscard]] bool pairwise() const { return source_->kind == Kind::pairwise; }
  [[nodiscard]] std::size_t length() const { return static_cast<std::size_t>(source_->length); }
  [[nodiscard]] std::span<const Token> cut(std::span<const Token> tokens) const {
    return tokens.first(std::min(tokens.size(), length()));
  }

  TextFile* text_;
  const Source* source_;
  const Tokenizer* tokenizer_;
  TokenWriter* writer_;
  Counts counts_;
};

Error nothing_left(const Source& source, const Counts& counts) {
  const std::string file = source.file.string();
  if (counts.read == 0) {
    return Error(fmt::format("'{}' has no rows", file), "write one JSON object on each line");
  }
  if (source.kind == Kind::prompt) {
    return Error(fmt::format("every row of '{}' has {} tokens or more", file, source.length),
                 "raise the length");
  }
  return Error(fmt::format("every pair in '{}' is dropped: {} for identical summaries and {} for "
                           "a summary of under {} words",
                           file, counts.identical, counts.too_short, min_words),
               "check that the fields are the right ones, with spaces between words");
}

}  // namespace

Counts tokenize(TextFile& text, const Source& source, const Tokenizer& tokenizer,
                TokenWriter& writer) {
  const auto cores = std::ssize(threads::allowed_cores());
  const auto size = static_cast<std::size_t>(std::min(source.threads.value_or(cores), cores));
  threads::PinnedThreadPool pool(size, size);
  const auto pin = pool.pin_caller();

  Pipeline pipeline(text, source, tokenizer, writer);
  std::vector<Job> jobs(size * rows_per_thread);
  for (auto block = pipeline.read(jobs); !block.empty(); block = pipeline.read(jobs)) {
    std::atomic<std::size_t> taken = 0;
    pool.for_each([&](std::size_t /*thread*/) {
      for (std::size_t job = taken++; job < block.size(); job = taken++) {
        pipeline.encode(block[job]);
      }
    });
    for (const Job& job : block) {
      pipeline.write(job);
    }
  }
  if (writer.empty()) {
    throw nothing_left(source, pipeline.counts());
  }
  return pipeline.counts();
}

}  // namespace rlbench::rlhf
