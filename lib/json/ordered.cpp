// The library's own parser looks through all of an ordered object for each key that it adds, which
// takes quadratic time.

#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lib/json/read.hpp"

namespace rlbench::json {
namespace {

struct OrderedBuilder {
  /// A list or an object that is being read.
  struct Open {
    std::vector<std::string> keys;
    Ordered::array_t values;
    std::unordered_map<std::string, std::size_t> places;
    /// Where the next value goes. A key that comes twice keeps its first place and its last value.
    std::size_t next = 0;
  };

  std::function<Error(const Value::exception&)> to_error;
  std::vector<Open> open{1};

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*digits*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  static bool binary(const Ordered::binary_t& /*value*/) { return false; }
  bool start_array(std::size_t /*size*/) { return start(); }
  bool start_object(std::size_t /*size*/) { return start(); }
  bool end_array() { return add(close().values); }

  bool key(const std::string& name) {
    auto& object = open.back();
    const auto [place, is_new] = object.places.try_emplace(name, object.keys.size());
    object.next = place->second;
    if (is_new) {
      object.keys.push_back(name);
    }
    return true;
  }

  bool end_object() {
    auto closed = close();
    Ordered::object_t object;
    object.reserve(closed.keys.size());
    for (std::size_t i = 0; i < closed.keys.size(); ++i) {
      object.emplace_back(std::move(closed.keys[i]), std::move(closed.values[i]));
    }
    return add(std::move(object));
  }

  [[nodiscard]] bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                                 const Value::exception& error) const {
    throw to_error(error);
  }

  bool start() {
    open.emplace_back();
    return true;
  }

  Open close() {
    auto closed = std::move(open.back());
    open.pop_back();
    return closed;
  }

  bool add(Ordered value) {
    auto& [keys, values, places, next] = open.back();
    (next < values.size() ? values[next] : values.emplace_back()) = std::move(value);
    next = values.size();
    return true;
  }
};

}  // namespace

Ordered parse_ordered(const std::string& text, const std::filesystem::path& file) {
  OrderedBuilder builder{
      .to_error = [&](const auto& error) { return syntax_error(error, text, file); }};
  Ordered::sax_parse(text, &builder);
  return std::move(builder.open.front().values.front());
}

}  // namespace rlbench::json
