#pragma once

// The one set of accessors. A path is keys joined by slashes, as in "head/repo/name"; a field that
// is null counts as absent.

#include <algorithm>
#include <concepts>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace rlbench::json {

using Value = nlohmann::json;
/// JSON that keeps the order of its keys, for the files that rlbench writes.
using Ordered = nlohmann::ordered_json;

/// A field is missing or has the wrong type. The reader that catches this names the file.
class BadField : public std::runtime_error {
 public:
  BadField(std::string_view path, std::string_view fault)
      : std::runtime_error("'" + std::string(path) + "' " + std::string(fault)) {}
};

/// The field at `path`, or null.
template <typename Json>
[[nodiscard]] const Json& at(const Json& object, std::string_view path) {
  static const Json absent;
  const Json* field = &object;
  while (!path.empty()) {
    const auto key = path.substr(0, path.find('/'));
    const auto found = field->find(key);
    field = found == field->end() ? &absent : &*found;
    path.remove_prefix(std::min(key.size() + 1, path.size()));
  }
  return *field;
}

/// The field at `path`, unless it is absent. Throws BadField when it has another type.
template <typename Type, typename Json>
[[nodiscard]] std::optional<Type> optional(const Json& object, std::string_view path) {
  const auto& field = at(object, path);
  if (field.is_null()) {
    return std::nullopt;
  }
  if constexpr (std::integral<Type> && !std::same_as<Type, bool>) {
    if (!field.is_number_integer() || std::to_string(field.template get<Type>()) != field.dump()) {
      throw BadField(path, "is not a whole number within range");
    }
  }
  try {
    return field.template get<Type>();
  } catch (const Value::exception&) {
    throw BadField(path, "has a value of the wrong type");
  }
}

/// The field at `path`. Throws BadField when it is absent or has another type.
template <typename Type, typename Json>
[[nodiscard]] Type required(const Json& object, std::string_view path) {
  if (auto value = optional<Type>(object, path)) {
    return *std::move(value);
  }
  throw BadField(path, "is missing");
}

/// The field at `path`, unless it is absent or has another type.
template <typename Type, typename Json>
[[nodiscard]] std::optional<Type> lenient(const Json& object, std::string_view path) {
  try {
    return optional<Type>(object, path);
  } catch (const BadField&) {
    return std::nullopt;
  }
}

/// The text at `path`; empty when there is none.
template <typename Json>
[[nodiscard]] std::string text_at(const Json& object, std::string_view path) {
  return lenient<std::string>(object, path).value_or("");
}

/// `value` in ASCII, on one line unless it is indented. Invalid bytes in its texts are replaced.
template <typename Json>
[[nodiscard]] std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace rlbench::json
