#include "lib/formats/benchmark_list.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "lib/json/read.hpp"

namespace rlbench::formats {
namespace {

/// Each benchmark takes a few kilobytes on its way to the reports, however short it is in the file.
constexpr std::size_t max_benchmarks = 1'000'000;

/// Builds the root, and apart from it the entry that is being read. The parser's own callbacks
/// would take quadratic time over a large object.
struct BenchmarkListHandler {
  std::function<void(const json::Value&)> each;
  std::function<Error(const json::Value::exception&)> to_error;
  json::Value root;
  json::Value entry;
  /// The objects that are being read, outermost first; null stands for the list of benchmarks.
  std::vector<json::Value*> open;
  std::string last_key;
  /// How deep the parser is within a list that is passed over.
  int skipped = 0;

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*digits*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  static bool binary(const json::Value::binary_t& /*value*/) { return false; }

  bool key(const std::string& name) {
    last_key = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (skipped == 0) {
      open.push_back(&(place() = json::Value::object()));
    }
    return true;
  }

  bool end_object() {
    open.resize(open.size() - (skipped == 0 ? 1 : 0));
    return end_value();
  }

  bool start_array(std::size_t /*size*/) {
    if (skipped == 0) {
      place() = json::Value::array();
    }
    if (skipped == 0 && open.size() == 1 && last_key == "benchmarks") {
      open.push_back(nullptr);
    } else {
      ++skipped;
    }
    return true;
  }

  bool end_array() {
    if (skipped == 0) {
      open.pop_back();
    } else {
      --skipped;
    }
    return end_value();
  }

  [[nodiscard]] bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                                 const json::Value::exception& error) const {
    throw to_error(error);
  }

  json::Value& place() {
    if (open.empty()) {
      return root;
    }
    return open.back() == nullptr ? entry : (*open.back())[last_key];
  }

  bool add(const auto& value) {
    if (skipped == 0) {
      place() = value;
    }
    return end_value();
  }

  [[nodiscard]] bool end_value() const {
    if (skipped == 0 && !open.empty() && open.back() == nullptr) {
      each(entry);
    }
    return true;
  }
};

}  // namespace

json::Value parse_benchmark_list(const std::string& text, const std::filesystem::path& file,
                                 const std::function<void(const json::Value&, std::size_t)>& each) {
  std::size_t count = 0;
  const auto take = [&](const json::Value& entry) {
    if (++count > max_benchmarks) {
      throw Error(fmt::format("'{}' holds over {} benchmarks", file.string(), max_benchmarks),
                  "split the run, and compare its parts");
    }
    each(entry, count);
  };
  BenchmarkListHandler handler{.each = take, .to_error = [&](const auto& error) {
                                 return json::syntax_error(error, text, file);
                               }};
  json::Value::sax_parse(text, &handler);
  if (!json::at(handler.root, "benchmarks").is_array()) {
    throw not_a_result_file(file, "it has no list of 'benchmarks'");
  }
  return std::move(handler.root);
}

std::optional<std::string> name_at(const json::Value& entry, std::string_view path) {
  auto text = json::text_at(entry, path);
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

Error not_a_result_file(const std::filesystem::path& file, std::string_view cause) {
  return Error(
      fmt::format("'{}' is not a pytest-benchmark file, nor Google Benchmark's or hyperfine's: {}",
                  file.string(), cause),
      "give a file from 'rlbench run --json', 'pytest --benchmark-json' or '--benchmark_out', or "
      "an output folder's baseline.json or contender.json");
}

}  // namespace rlbench::formats
