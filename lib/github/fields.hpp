#pragma once

// Fields of GitHub's JSON, by pointers such as "/head/sha". One of another type counts as absent.

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace rlbench::github {

[[nodiscard]] inline const nlohmann::json& field(const nlohmann::json& root,
                                                 const std::string& pointer) {
  static const nlohmann::json absent;
  const nlohmann::json::json_pointer path(pointer);
  return root.contains(path) ? root.at(path) : absent;
}

[[nodiscard]] inline std::string text_at(const nlohmann::json& root, const std::string& pointer) {
  const auto* text = field(root, pointer).get_ptr<const std::string*>();
  return text == nullptr ? std::string() : *text;
}

[[nodiscard]] inline std::optional<std::uint64_t> number_at(const nlohmann::json& root,
                                                            const std::string& pointer) {
  const auto* number = field(root, pointer).get_ptr<const std::uint64_t*>();
  return number == nullptr ? std::nullopt : std::optional(*number);
}

}  // namespace rlbench::github
