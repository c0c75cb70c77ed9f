#include "lib/init/pyproject.hpp"

#include "lib/config/toml.hpp"

namespace rlbench::init {
namespace {

std::map<std::string, std::string> requirement_lists(const toml::table* table) {
  std::map<std::string, std::string> lists;
  for (const auto& [name, value] : table == nullptr ? toml::table() : *table) {
    auto& list = lists[std::string(name)];
    for (const auto& requirement : value.is_array() ? *value.as_array() : toml::array()) {
      list += requirement.value_or(std::string()) + '\n';
    }
  }
  return lists;
}

}  // namespace

PyProject parse_pyproject(std::string_view text) {
  try {
    const auto root = toml::parse(text);
    return {.is_package = (root.contains("project") || root.contains("build-system")) &&
                          root["tool"]["uv"]["package"].value_or(true) &&
                          root["tool"]["poetry"]["package-mode"].value_or(true),
            .requires_python = root["project"]["requires-python"].value_or(std::string()),
            .extras = requirement_lists(root["project"]["optional-dependencies"].as_table()),
            .groups = requirement_lists(root["dependency-groups"].as_table())};
  } catch (const toml::parse_error&) {
    return {};
  }
}

}  // namespace rlbench::init
