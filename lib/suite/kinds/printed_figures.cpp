#include "lib/suite/kinds/printed_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "lib/stats/summary.hpp"
#include "lib/text/text.hpp"

namespace rlbench::suite {
namespace {

// This much of a line on each side of a figure tells where its number ends, and its unit.
constexpr std::size_t context_bytes = 40;

config::Pattern own_pattern(const char* text) { return {text, "rlbench"}; }

bool is_time_unit(const std::string& unit) {
  static const auto time =
      own_pattern("^(([num]|µ|μ|nano|micro|milli)?(s|secs?|seconds?)|m|mins?|minutes?|h|hours?)$");
  return time.found_in(unit);
}

/// The unit at the start of `after`. A word that stands apart from its number may be any text, so
/// it counts only if it looks like a unit.
std::string unit_starting(std::string_view after) {
  static const auto word = own_pattern(R"(^\s*[\[(]?((?:[A-Za-z%]|µ|μ)+(?:/\w+)?))");
  static const auto scaled =
      own_pattern("/|^([kKMGT](i?B|Hz|[A-Za-z]*(ps|PS)|FLOPs?)?|B|Hz|thousand|million|billion)$");
  const auto found = word.captures_in(std::string(after.substr(0, context_bytes)));
  if (!found ||
      (found->position > 0 && !is_time_unit(found->value) && !scaled.found_in(found->value))) {
    return "";
  }
  // One second is the same unit as two seconds.
  constexpr std::size_t longest_symbol = 3;
  const auto& unit = found->value;
  return unit.size() > longest_symbol && is_time_unit(unit) ? text::trimmed(unit, "s") : unit;
}

/// Whether the number goes on beyond the group. A comma, a colon or a space between digits may also
/// part two numbers, which a pattern says by having that character next to its group.
bool is_part_of_number(const std::string& before, const std::string& figure,
                       const std::string& after, const std::string& pattern) {
  static const auto ends_open =
      own_pattern(R"((\d[._']?|(^|[ =])\.|\d[eE][-+]?|[1-9]\d*(h|m|min ))$)");
  static const auto starts_open = own_pattern(R"(^([._'hm]?|[eE][-+]?|min )\d)");
  static const auto ends_in_separator = own_pattern(R"(\d[,:]$)");
  static const auto starts_with_separator = own_pattern(R"(^[,:]\d)");
  static const auto ends_in_thousands = own_pattern("(^|[^\\d.])\\d{1,3}( |\u00a0|\u202f)$");
  static const auto starts_with_hundreds = own_pattern("^( |\u00a0|\u202f)\\d{3}(?!\\d)");
  static const auto space_before_group = own_pattern(R"(( |\\s)[+*]?\()");
  static const auto space_after_group = own_pattern(R"(\)( |\\s))");
  const auto whole_digits = std::min(figure.find_first_not_of("0123456789"), figure.size());
  const bool starts_earlier =
      ends_open.found_in(before) ||
      (ends_in_separator.found_in(before) && !pattern.contains(before.back() + std::string("("))) ||
      (whole_digits == 3 && ends_in_thousands.found_in(before) &&
       !space_before_group.found_in(pattern));
  const bool ends_later =
      starts_open.found_in(after) ||
      (starts_with_separator.found_in(after) && !pattern.contains(")" + after.substr(0, 1))) ||
      (whole_digits == figure.size() && whole_digits <= 3 && starts_with_hundreds.found_in(after) &&
       !space_after_group.found_in(pattern));
  return starts_earlier || ends_later;
}

PrintedFigure figure_in(const std::string& line, const config::Captures& found,
                        const config::Pattern& pattern) {
  static const auto grouped = own_pattern(R"(^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$)");
  const auto& figure = found.value;
  const auto start = found.position - std::min(found.position, context_bytes);
  const auto before = line.substr(start, found.position - start);
  const auto after = line.substr(found.position + figure.size(), context_bytes);
  const double value =
      text::to_number<double>(grouped.found_in(figure) ? text::replaced(figure, ",", "") : figure)
          .value_or(0);
  const auto shown = text::first_line(figure, 100);
  if (!stats::is_usable(value) || !stats::is_usable(1 / value)) {
    return {.problem =
                fmt::format("printed '{}' as its figure, which is not a positive number", shown)};
  }
  if (is_part_of_number(before, figure, after, pattern.text())) {
    return {.problem = fmt::format("printed a number of which its pattern takes only '{}'; let the "
                                   "group take all of it, in the line '{}'",
                                   shown, text::first_line(line, 200))};
  }
  return {.value = value, .unit = unit_starting(after)};
}

bool is_letter(char each) { return std::isalpha(static_cast<unsigned char>(each)) != 0; }

std::string letters_of(std::string text) {
  std::erase_if(text, [](char each) { return !is_letter(each); });
  return text;
}

/// Whether two units are for the same kind of figure, as it/s and s/it are, or ms and s.
bool are_related(const std::string& one, const std::string& other) {
  return (is_time_unit(one) && is_time_unit(other)) ||
         (one.contains('/') && other.contains('/') &&
          std::ranges::any_of(text::split(one, '/'), [&](const std::string& part) {
            return std::ranges::contains(text::split(other, '/'), part);
          }));
}

/// The unit of a number in `lines` that follows the same letters as the figure did, and that has
/// another unit of its kind. The pattern has then missed the latest figure.
std::optional<std::string> later_unit(std::span<const std::string> lines,
                                      const std::string& letters, const std::string& unit) {
  for (const auto& line : lines) {
    std::size_t seen = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (is_letter(line[at]) && (seen == letters.size() || line[at] != letters[seen])) {
        break;
      }
      seen += is_letter(line[at]) ? 1 : 0;
      if (seen == letters.size() && std::isdigit(static_cast<unsigned char>(line[at])) != 0) {
        if (auto other = unit_starting(std::string_view(line).substr(at + 1));
            other != unit && are_related(unit, other)) {
          return other;
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::map<std::string, PrintedFigure> read_figures(const config::Pattern& pattern,
                                                  std::string_view output) {
  const auto lines = text::split(text::replaced(output, "\r", "\n"), '\n');
  struct Found {
    std::size_t line = 0;
    config::Captures captures;
    int times = 0;
  };
  std::map<std::string, Found> latest;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (const auto captures = pattern.captures_in(lines[i])) {
      auto& found = latest[text::first_line(captures->name, 1000)];
      found = {.line = i, .captures = *captures, .times = found.times + 1};
    }
  }
  std::map<std::string, PrintedFigure> figures;
  for (const auto& [name, found] : latest) {
    const auto& line = lines[found.line];
    auto& figure = figures[name] = figure_in(line, found.captures, pattern);
    if (!name.empty() && found.times > 1) {
      figure.problem = fmt::format(
          "printed {} figures under this name; tell them apart, or let the pattern match only one",
          found.times);
    } else if (name.empty() && !figure.unit.empty()) {
      if (const auto other =
              later_unit(std::span(lines).subspan(found.line + 1),
                         letters_of(line.substr(0, found.captures.position)), figure.unit)) {
        figure.problem = fmt::format(
            "went on from '{}' to '{}', which its pattern misses; have it print in one unit",
            figure.unit, *other);
      }
    }
  }
  return figures;
}

}  // namespace rlbench::suite
