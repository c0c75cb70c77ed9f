#include "lib/report/profile_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "lib/report/markdown_text.hpp"
#include "lib/report/quantities.hpp"
#include "lib/report/table.hpp"
#include "lib/text/abbreviated.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::report {
namespace {

constexpr std::size_t function_bytes = 120;
constexpr std::size_t object_bytes = 40;

struct Entry {
  std::string name;
  std::string base;
  std::string head;
  std::string growth;
  /// The growth, over all that was sampled in one of base's calls.
  std::string share;
  std::string object;
};

std::vector<Entry> entries_of(const model::Profile& sampled, std::size_t most) {
  double call = 0;
  for (const auto& stack : sampled.stacks) {
    call += stack.seconds_per_call.base;
  }
  const auto time = [](double seconds) { return seconds == 0 ? "0" : time_text(seconds); };
  std::vector<Entry> entries;
  for (const auto& function :
       std::span(sampled.functions).first(std::min(sampled.functions.size(), most))) {
    const auto [base, head] = function.seconds_per_call;
    entries.push_back({.name = text::abbreviated(function.name, function_bytes),
                       .base = time(base),
                       .head = time(head),
                       .growth = (head > base ? "+" : "") + time(head - base),
                       .share = call > 0 ? change_text(100 * (head - base) / call) : "",
                       .object = text::abbreviated(function.object, object_bytes)});
  }
  return entries;
}

/// Follows the benchmark's name. It holds none of the file's own words.
std::string caption(const model::Profile& sampled, bool per_item) {
  const auto samples = fmt::format("{} and {} samples", sampled.samples.base, sampled.samples.head);
  if (sampled.functions.empty()) {
    return fmt::format(
        "no function grew by more than the noise of {}. The loss may be spread thinly, or be time "
        "spent waiting.",
        samples);
  }
  return fmt::format("the functions whose own time per call grew most, from {}{}.", samples,
                     per_item ? ", with base scaled to head's items" : "");
}

}  // namespace

std::string terminal_profile(const model::Row& row, const Style& style) {
  if (!row.profile) {
    return {};
  }
  std::vector<std::vector<StyledText>> rows;
  for (const auto& entry : entries_of(*row.profile, listed_functions)) {
    rows.push_back({{.text = entry.name},
                    {.text = entry.base},
                    {.text = entry.head},
                    {.text = entry.growth},
                    {.text = entry.share},
                    {.text = entry.object}});
  }
  const std::vector<Column> columns{{.title = "function"},
                                    {.title = "base", .expendable = 2},
                                    {.title = "head", .expendable = 2},
                                    {.title = "growth"},
                                    {.title = "of a call", .expendable = 1},
                                    {.title = "in", .align_right = false, .expendable = 3}};
  return text::printable(
             fmt::format("Profile of {}: {}", row.fullname, caption(*row.profile, row.per_item))) +
         '\n' + (rows.empty() ? "" : table(columns, rows, style));
}

std::string markdown_profile(const model::Row& row, const std::string& name,
                             std::size_t most_functions) {
  if (!row.profile) {
    return {};
  }
  auto text = fmt::format("\nProfile of {}: {}\n", name, caption(*row.profile, row.per_item));
  if (!row.profile->functions.empty()) {
    text +=
        "\n| function | base | head | growth | of a call | in |\n"
        "| :-- | --: | --: | --: | --: | :-- |\n";
  }
  for (const auto& entry : entries_of(*row.profile, most_functions)) {
    text += fmt::format("| {} | {} | {} | {} | {} | {} |\n",
                        code_cell(text::shortened(entry.name, function_bytes)), entry.base,
                        entry.head, entry.growth, entry.share,
                        code_cell(text::shortened(entry.object, object_bytes)));
  }
  return text;
}

}  // namespace rlbench::report
