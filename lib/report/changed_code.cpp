#include "lib/report/changed_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "lib/report/markdown_text.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::report {
namespace {

constexpr std::size_t most_code_bytes = 160;

std::string first_of(std::span<const model::ChangedCode> list, const CodeFormat& format) {
  return fmt::format(
      "{}{}", fmt::join(list | std::views::take(named_code) | std::views::transform(format), ", "),
      list.size() > named_code ? fmt::format(" and {} more", list.size() - named_code) : "");
}

std::string url_path(std::string_view path) {
  std::string encoded;
  for (const char letter : path) {
    encoded += text::is_plain({&letter, 1}, "/._-")
                   ? std::string(1, letter)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return encoded;
}

}  // namespace

std::string plain_code(const model::ChangedCode& code) {
  const auto place = code.line > 0 ? fmt::format("{}:{}", code.file, code.line) : code.file;
  return text::shortened(code.name.empty() ? place : fmt::format("{} ({})", code.name, place),
                         most_code_bytes);
}

CodeFormat markdown_code(const std::string& repository_page, const model::Comparison& comparison) {
  return [repository_page, sha = comparison.sha.head.value_or("")](const model::ChangedCode& code) {
    auto shown = code_span(plain_code(code));
    // A comment may be made from files that a fork's job wrote, which must not steer its links.
    if (repository_page.empty() || sha.empty() || !text::is_plain(sha, "") || code.line <= 0 ||
        code.file.contains("..") || code.file.size() > most_code_bytes) {
      return shown;
    }
    return fmt::format("[{}]({}/blob/{}/{}#L{})", shown, repository_page, sha, url_path(code.file),
                       code.line);
  };
}

std::optional<std::string> changes_note(const model::Row& row, const CodeFormat& format) {
  return row.changes.empty()
             ? std::nullopt
             : std::optional("it uses this changed code: " + first_of(row.changes, format));
}

std::optional<std::string> not_run_note(const model::Comparison& comparison,
                                        const CodeFormat& format) {
  const auto& functions = comparison.not_run;
  if (!functions || functions->empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "No benchmark{} runs {}: {}.", comparison.shard_count > 1 ? " of this shard" : "",
      functions->size() == 1 ? "this changed function"
                             : fmt::format("these {} changed functions", functions->size()),
      first_of(*functions, format));
}

}  // namespace rlbench::report
