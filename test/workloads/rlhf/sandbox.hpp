#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "workloads/rlhf/cache.hpp"

namespace rlbench::rlhf {

using Values = std::vector<std::int64_t>;

inline const std::filesystem::path fixture = RLBENCH_TEST_DIR "/fixtures/formats/token-cache-1";

inline const Tokenizer& tokenizer() {
  static const Tokenizer loaded = Tokenizer::from_file(fixture / "tokenizer.model");
  return loaded;
}

/// Unlike files::write_atomically, keeps the inode and does not wait for the disk.
inline void overwrite(const std::filesystem::path& file, std::string_view content) {
  std::ofstream(file, std::ios::binary) << content;
}

/// A folder with a data file and room for its cache.
class Sandbox {
 public:
  explicit Sandbox(std::string_view content) { overwrite(data(), content); }

  [[nodiscard]] std::filesystem::path data() const { return folder_.path() / "rows.jsonl"; }
  [[nodiscard]] std::filesystem::path cache() const { return folder_.path() / "cache"; }

  [[nodiscard]] Source source(Kind kind = Kind::prompt, std::int64_t length = 64) const {
    return {.file = data(), .kind = kind, .length = length, .cache = cache()};
  }

  [[nodiscard]] std::vector<std::filesystem::path> cached() const {
    return {std::filesystem::directory_iterator(cache()), {}};
  }

 private:
  files::TemporaryDirectory folder_;
};

/// Rows for both kinds, whose prompts differ: row n has n + 1 words.
inline std::string numbered_rows(int count) {
  std::string text;
  std::string prompt = "the";
  for (int row = 0; row < count; ++row, prompt += " the") {
    text += R"({"prompt": ")" + prompt + R"(", "label": " cat", "chosen": "a a a a a", )" +
            R"("rejected": "a a a a cat"})" + "\n";
  }
  return text;
}

inline Values values(const Record& record, std::string_view key) {
  const auto all = record.values<std::int64_t>(key);
  return {all.begin(), all.end()};
}

/// Every tensor, one after the other.
inline Values flat(const Record& record) {
  Values result;
  for (const Field& field : record.fields()) {
    result.append_range(record.values<std::int64_t>(field.key));
  }
  return result;
}

inline Record all_rows(const Dataset& dataset) {
  Values rows(static_cast<std::size_t>(dataset.size()));
  std::ranges::generate(rows, [row = 0]() mutable { return row++; });
  return dataset.gather(rows);
}

/// The message and hint of the Error that `action` throws; empty if it throws none.
template <typename Action>
std::string error_of(Action action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.what() + ("; " + error.hint());
  }
  return "";
}

}  // namespace rlbench::rlhf
