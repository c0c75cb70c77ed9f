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

std::vector<std::string> texts_in(const toml::array* list) {
  std::vector<std::string> texts;
  for (const auto& each : list == nullptr ? toml::array() : *list) {
    texts.push_back(each.value_or(std::string()));
  }
  return texts;
}

}  // namespace

PyProject parse_pyproject(std::string_view text, const std::string& path) {
  const auto root = config::parse_toml(text, path);
  const auto uv = root["tool"]["uv"];
  const auto to_uv = uv["package"].value<bool>();
  return {.has_project = root.contains("project"),
          .has_build_system = root.contains("build-system"),
          .is_package = to_uv ? to_uv : root["tool"]["poetry"]["package-mode"].value<bool>(),
          .members = texts_in(uv["workspace"]["members"].as_array()),
          .excluded = texts_in(uv["workspace"]["exclude"].as_array()),
          .requires_python = root["project"]["requires-python"].is_string(),
          .extras = requirement_lists(root["project"]["optional-dependencies"].as_table()),
          .groups = requirement_lists(root["dependency-groups"].as_table())};
}

}  // namespace rlbench::init
