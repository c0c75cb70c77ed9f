#include "lib/results/entries.hpp"

#include <fmt/format.h>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>
#include <charconv>
#include <limits>
#include <utility>

#include "lib/results/json_file.hpp"
#include "lib/results/strict_json.hpp"

namespace rlbench::results {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;
using Code = boost::system::error_code;
using Text = json::string_view;

/// Each takes a few kilobytes on its way to the reports, however short it is in the file.
constexpr std::size_t max_entries = 1'000'000;

/// The parser's handler. It builds the root, and apart from it the entry that is being read.
class Sieve {
 public:
  static constexpr std::size_t max_array_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_object_size = max_array_size;
  static constexpr std::size_t max_string_size = max_array_size;
  static constexpr std::size_t max_key_size = max_array_size;

  explicit Sieve(std::function<void(const Value&)> each) : each_(std::move(each)) { root_.reset(); }

  [[nodiscard]] Value release() { return root_.release(); }

  bool on_object_begin(Code& /*code*/) {
    ++depth_;
    return true;
  }

  bool on_object_end(std::size_t size, Code& /*code*/) {
    --depth_;
    return push([&](json::value_stack& stack) { stack.push_object(size); });
  }

  bool on_array_begin(Code& /*code*/) {
    if (skipped_lists_ == 0 && depth_ == 1 && root_key_ == "benchmarks") {
      among_entries_ = true;
      entry_.reset();
    } else {
      ++skipped_lists_;
    }
    ++depth_;
    return true;
  }

  bool on_array_end(std::size_t /*size*/, Code& /*code*/) {
    --depth_;
    if (skipped_lists_ > 0) {
      --skipped_lists_;
    } else {
      among_entries_ = false;
    }
    return push([](json::value_stack& stack) { stack.push_array(0); });
  }

  bool on_key_part(Text part, std::size_t /*size*/, Code& /*code*/) {
    pending_.append(part);
    return true;
  }

  bool on_key(Text end, std::size_t /*size*/, Code& /*code*/) {
    const auto key = whole(end);
    if (depth_ == 1) {
      root_key_ = key;
    }
    if (skipped_lists_ == 0) {
      current().push_key(key);
    }
    pending_.clear();
    return true;
  }

  bool on_string_part(Text part, std::size_t size, Code& code) {
    return on_key_part(part, size, code);
  }

  bool on_string(Text end, std::size_t /*size*/, Code& /*code*/) {
    push([&](json::value_stack& stack) { stack.push_string(whole(end)); });
    pending_.clear();
    return true;
  }

  bool on_double(double /*unparsed*/, Text digits, Code& /*code*/) {
    return push([&](json::value_stack& stack) {
      double value = 0;
      std::from_chars(digits.begin(), digits.end(), value);
      stack.push_double(value);
    });
  }

  bool on_int64(std::int64_t /*unparsed*/, Text digits, Code& code) {
    return on_double(0, digits, code);
  }

  bool on_uint64(std::uint64_t /*unparsed*/, Text digits, Code& code) {
    return on_double(0, digits, code);
  }

  bool on_bool(bool value, Code& /*code*/) {
    return push([&](json::value_stack& stack) { stack.push_bool(value); });
  }

  bool on_null(Code& /*code*/) {
    return push([](json::value_stack& stack) { stack.push_null(); });
  }

  static bool on_document_begin(Code& /*code*/) { return true; }
  static bool on_document_end(Code& /*code*/) { return true; }
  // The parser gets the text in one piece, and allows no comments.
  static bool on_number_part(Text /*part*/, Code& /*code*/) { return true; }
  static bool on_comment_part(Text /*part*/, Code& /*code*/) { return true; }
  static bool on_comment(Text /*end*/, Code& /*code*/) { return true; }

 private:
  json::value_stack& current() { return among_entries_ ? entry_ : root_; }

  /// A text with escapes comes in parts.
  Text whole(Text end) { return pending_.empty() ? end : Text(pending_.append(end)); }

  template <typename Action>
  bool push(Action action) {
    if (skipped_lists_ > 0) {
      return true;
    }
    action(current());
    if (among_entries_ && depth_ == 2) {
      each_(entry_.release());
      entry_.reset();
    }
    return true;
  }

  std::function<void(const Value&)> each_;
  json::value_stack root_;
  json::value_stack entry_;
  std::string root_key_;
  std::string pending_;
  int depth_ = 0;
  int skipped_lists_ = 0;
  bool among_entries_ = false;
};

}  // namespace

Value parse_entries(const std::string& text, const fs::path& file,
                    const std::function<void(const Value&)>& each) {
  json::parse_options options;
  options.max_depth = max_depth;
  // Most numbers are raw rounds. Only the others are converted.
  options.numbers = json::number_precision::none;
  std::size_t count = 0;
  json::basic_parser<Sieve> parser(options, [&](const Value& entry) {
    if (++count > max_entries) {
      throw Error(fmt::format("'{}' holds over {} benchmarks", file.string(), max_entries),
                  "split the run, and compare its parts");
    }
    each(entry);
  });
  Code failure;
  if (parser.write_some(false, text.data(), text.size(), failure) != text.size() || failure) {
    throw syntax_error(text, file);
  }
  return parser.handler().release();
}

bool has(const Value& object, std::string_view key) {
  return object.is_object() && object.get_object().contains(key);
}

const Value& member(const Value& object, std::string_view key) {
  static const Value absent;
  const auto* found = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  return found == nullptr ? absent : *found;
}

std::optional<std::string> text_of(const Value& value) {
  if (!value.is_string() || value.get_string().empty()) {
    return std::nullopt;
  }
  return std::string(value.get_string().subview());
}

std::optional<double> number_of(const Value& value) {
  return value.is_double() ? std::optional(value.get_double()) : std::nullopt;
}

Error foreign(const fs::path& file, std::string_view cause) {
  return Error(
      fmt::format("'{}' is not a pytest-benchmark file, nor Google Benchmark's: {}", file.string(),
                  cause),
      "give a file from 'rlbench run --json', 'pytest --benchmark-json' or '--benchmark_out', or "
      "an output folder's baseline.json or contender.json");
}

}  // namespace rlbench::results
