#include "workloads/rlhf/rows.hpp"

#include <fmt/ranges.h>

#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <string_view>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"

namespace rlbench::rlhf {
namespace {

namespace json = boost::json;
namespace utf = boost::nowide::utf;

// The parser recurses. This is far beyond any data set, and well within a thread's stack.
constexpr std::size_t max_depth = 1000;

constexpr std::string_view one_per_line = "write each row as one JSON object on one line";

Error bad_row(const TextFile& file, std::string_view cause, std::string_view hint) {
  return Error(fmt::format("{}:{}: {}", file.path().string(), file.line_number(), cause),
               std::string(hint));
}

/// The column, in characters, of the byte at `offset`. Throws if the line is badly encoded.
std::size_t column_of(const TextFile& file, std::string_view line, std::size_t offset) {
  std::size_t result = 1;
  const char* next = line.data();
  const char* const end = next + line.size();
  for (std::size_t column = 1; next != end; ++column) {
    const utf::code_point character = utf::utf_traits<char>::decode(next, end);
    if (character == utf::illegal || character == utf::incomplete) {
      throw bad_row(file, fmt::format("invalid {} at column {}", file.encoding(), column),
                    "save the file as UTF-8, or remove the row");
    }
    if (next <= line.data() + offset) {
      ++result;
    }
  }
  return result;
}

/// The parser calls it a mere syntax error when no other \u escape follows one.
bool follows_high_surrogate(std::string_view line, std::size_t offset) {
  const std::size_t escape = line.substr(0, offset).rfind("\\u");
  return escape != std::string_view::npos && (offset == escape + 6 || offset == escape + 7) &&
         std::string_view("dD").contains(line[escape + 2]) &&
         std::string_view("89abAB").contains(line[escape + 3]);
}

Error syntax_error(const TextFile& file, std::string_view line, std::size_t offset,
                   const boost::system::error_code& failure) {
  const std::size_t column = column_of(file, line, offset);
  if (failure == json::error::too_deep) {
    return bad_row(file, fmt::format("the row is nested over {} deep", max_depth),
                   "remove the nested field");
  }
  if (failure == json::error::incomplete) {
    return bad_row(file, "the line ends in the middle of the row",
                   fmt::format("check that the file is whole, and {}", one_per_line));
  }
  if (failure == json::error::extra_data) {
    return bad_row(file, fmt::format("more text follows the row at column {}", column),
                   one_per_line);
  }
  if (failure == json::error::illegal_leading_surrogate ||
      failure == json::error::illegal_trailing_surrogate || follows_high_surrogate(line, offset)) {
    return bad_row(file, fmt::format("half of a \\u surrogate pair near column {}", column),
                   "remove that escape; it is what is left of a character that was cut in two");
  }
  return bad_row(file, fmt::format("invalid JSON at column {}", column),
                 "use double quotes, escape tabs, quotes and backslashes in text, and put no comma "
                 "after the last field");
}

std::string_view kind_of(const json::value& value) {
  if (value.is_null()) {
    return "null";
  }
  if (value.is_structured()) {
    return value.is_array() ? "an array" : "an object";
  }
  return value.is_bool() ? "a boolean" : "a number";
}

std::string_view text_of(const TextFile& file, const json::object& object,
                         const std::string& field) {
  const json::value* value = object.if_contains(field);
  if (value == nullptr) {
    std::vector<std::string> keys;
    for (const auto& entry : object) {
      keys.emplace_back(entry.key());
    }
    throw bad_row(file, fmt::format("the row has no \"{}\"", field),
                  suggest(field, keys,
                          fmt::format("add it, or name others in `fields`; the row has {:.200}",
                                      fmt::format("{}", keys))));
  }
  if (!value->is_string()) {
    throw bad_row(file, fmt::format("\"{}\" is {}, not a string", field, kind_of(*value)),
                  "make it plain text, or remove the row");
  }
  return value->get_string();
}

void parse(const TextFile& file, std::string_view line, std::span<const std::string> fields,
           Row& row) {
  json::parse_options options;
  options.max_depth = max_depth;
  options.numbers = json::number_precision::none;
  options.allow_infinity_and_nan = true;  // Python writes them, in fields such as scores.

  // An ordinary row is parsed without allocating.
  std::array<unsigned char, 1024> scratch;
  std::array<unsigned char, 8192> values;
  json::monotonic_resource memory(values.data(), values.size());
  json::parser parser({}, options, scratch.data(), scratch.size());
  parser.reset(&memory);

  boost::system::error_code failure;
  const std::size_t offset = parser.write(line.data(), line.size(), failure);
  if (failure) {
    throw syntax_error(file, line, offset, failure);
  }
  const json::value object = parser.release();
  row.line = file.line_number();
  row.texts.resize(fields.size());
  for (std::size_t field = 0; field < fields.size(); ++field) {
    row.texts[field] = text_of(file, object.get_object(), fields[field]);
  }
}

}  // namespace

bool read_row(TextFile& file, std::span<const std::string> fields, Row& row) {
  while (const auto line = file.next_line()) {
    const std::size_t first = line->find_first_not_of(" \t");
    if (first == std::string_view::npos) {
      continue;
    }
    if ((*line)[first] == '[') {
      throw bad_row(file, "the row is an array, not an object",
                    "if the file is one JSON array, convert it with: jq -c '.[]'");
    }
    if ((*line)[first] != '{') {
      throw bad_row(file, fmt::format("expected '{{' at column {}", column_of(file, *line, first)),
                    one_per_line);
    }
    parse(file, *line, fields, row);
    return true;
  }
  return false;
}

}  // namespace rlbench::rlhf
