#include "lib/observe/outline.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "lib/json/fields.hpp"
#include "lib/process/run.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/text.hpp"

namespace rlbench::observe {
namespace {

Definition definition_from(const json::Value& object) {
  constexpr std::array kinds{"function", "class", "data", "import", "effect"};
  const auto* const kind = std::ranges::find(kinds, json::text_at(object, "kind"));
  return {.kind = static_cast<Definition::Kind>(kind - kinds.begin()),
          .name = object.at("name"),
          .parent = object.at("parent"),
          .line = object.at("line"),
          .first_line = object.at("first_line"),
          .last_line = object.at("last_line"),
          .head = object.at("head"),
          .body = json::text_at(object, "body"),
          .docstring = json::text_at(object, "docstring"),
          .binds = object.at("binds"),
          .mentions = object.at("mentions"),
          .whole = object.at("whole"),
          .values = object.at("values"),
          .fills = object.value("fills", std::vector<std::string>())};
}

}  // namespace

Outliner::Outliner(std::string python, process::Environment environment)
    : python_(std::move(python)), environment_(std::move(environment)) {}

void Outliner::add(const std::set<std::filesystem::path>& files) {
  std::string wanted;
  for (const auto& file : files) {
    wanted += outlines_.try_emplace(file).second ? file.string() + '\0' : "";
  }
  if (wanted.empty() || process::find_program(python_, environment_).empty()) {
    return;
  }
  const std::string script(text::embedded_files().at("lib/python/scripts/outline.py"));
  const auto printed = process::capture({.arguments = {python_, "-I", "-S", "-c", script},
                                         .directory = "/",
                                         .environment = environment_},
                                        wanted);
  for (const auto& line : text::split(printed.output, '\n')) {
    const auto object = json::Value::parse(line, nullptr, false);
    if (object.is_object()) {
      Outline outline{.module = object.at("module"), .docstring = object.at("docstring")};
      for (const auto& each : object.at("definitions")) {
        outline.definitions.push_back(definition_from(each));
      }
      outlines_[json::text_at(object, "file")] = std::move(outline);
    }
  }
}

const Outline* Outliner::find(const std::filesystem::path& file) const {
  const auto found = outlines_.find(file);
  if (found == outlines_.end()) {
    return nullptr;
  }
  const auto& outline = found->second;
  return outline ? &*outline : nullptr;
}

}  // namespace rlbench::observe
