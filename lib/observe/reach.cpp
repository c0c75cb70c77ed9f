#include "lib/observe/reach.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace rlbench::observe {
namespace {

using DefinitionKind = Definition::Kind;

// Only people read these, and only a script that is run reads the last.
constexpr std::array names_for_people{"__version__", "__author__", "__copyright__", "__main__"};

std::vector<std::string> effects_of(const Outline& outline) {
  std::vector<std::string> digests;
  for (const auto& each : outline.definitions) {
    if (each.kind == DefinitionKind::effect) {
      digests.push_back(each.head);
    }
  }
  return digests;
}

}  // namespace

std::vector<Edit> edits_in(const Outline& own, const Outline* other) {
  std::map<std::string_view, const Definition*> namesakes;
  for (const auto& each : other != nullptr ? other->definitions : std::span<const Definition>()) {
    namesakes.emplace(each.name, &each);
  }
  std::vector<Edit> edits;
  for (std::size_t position = 0; position < own.definitions.size(); ++position) {
    const auto& each = own.definitions[position];
    Edit edit{.position = position, .head = true};
    if (const auto found = namesakes.find(each.name); found != namesakes.end()) {
      edit.head = each.head != found->second->head;
      edit.body = each.body != found->second->body;
      edit.docstring = each.docstring != found->second->docstring;
    }
    if (edit.head || edit.body || edit.docstring) {
      edits.push_back(edit);
    }
  }
  return edits;
}

CodeChange::CodeChange(const Outlines& outlines) : graph_(outlines) {
  for (const auto& [file, sides] : outlines) {
    if (sides.base == sides.head) {
      continue;
    }
    for (const Side side : both_sides) {
      edited_.push_back({.module = graph_.module_of(side, file),
                         .side = side,
                         .edits = edits_in(*sides[side], sides[other(side)]),
                         .effects = effects_of(*sides.base) != effects_of(*sides.head),
                         .docstring = sides.base->docstring != sides.head->docstring});
    }
  }
}

ReachedCode CodeChange::reach(const Sides<EnteredCode>& code, Stage stage) const {
  const CodeUse use(graph_, code, stage);
  ReachedCode reached{.paths_differ = names_entered(Side::base, code.base.entered) !=
                                      names_entered(Side::head, code.head.entered)};
  for (const auto& [module, side, edits, effects, docstring] : edited_) {
    if ((effects && use.has_loaded(module->file)) ||
        (docstring && reads_docstring(use, *module, {&module->outline->module, 1}, stage))) {
      reached.possible.insert({.file = module->file});
    }
    for (const auto& edit : edits) {
      const auto node = module->first + edit.position;
      const auto& definition = *graph_.nodes()[node].definition;
      if (!reaches(use, node, edit, stage)) {
        continue;
      }
      const bool ran = definition.kind == DefinitionKind::function && use.of(node).entered;
      // Head's version of a definition follows base's, and takes its place.
      auto& list = ran ? reached.entered : reached.possible;
      list.erase({.file = module->file, .name = definition.name});
      list.insert({.file = module->file,
                   .line = side == Side::head ? definition.line : 0,
                   .name = definition.name});
    }
  }
  return reached;
}

bool CodeChange::reaches(const CodeUse& use, std::size_t node, const Edit& edit,
                         Stage stage) const {
  const auto& each = graph_.nodes()[node];
  const auto& definition = *each.definition;
  if (edit.docstring &&
      (use.of(node).inspected || reads_docstring(use, *each.module, definition.binds, stage))) {
    return true;
  }
  if (!edit.head && !edit.body) {
    return false;
  }
  const auto type = graph_.class_of(node);
  const bool class_in_use = type && use.of(*type).may_run;
  switch (definition.kind) {
    case DefinitionKind::function:
      // At the start, the name of a method is nearly always some other class's.
      return use.of(node).may_run ||
             (stage == Stage::benchmark && class_in_use && (edit.head || is_special(definition))) ||
             (edit.head && use.mentions(node) &&
              (stage == Stage::benchmark || !type || class_in_use || use.mentions(*type)));
    case DefinitionKind::data:
      return reaches_data(use, node, stage);
    case DefinitionKind::import:
      // The name is usually some other module's too, and most code means that one.
      return (use.mentions(node) && (use.module_mentions(node) || graph_.is_exported(node))) ||
             class_in_use || use.has_whole(*each.module);
    case DefinitionKind::type:
      return use.mentions(node) || use.of(node).may_run || class_in_use ||
             use.has_whole(*each.module);
    case DefinitionKind::effect:
      break;
  }
  return false;  // The module's effects are compared as a whole.
}

bool CodeChange::reaches_data(const CodeUse& use, std::size_t node, Stage stage) const {
  const auto& each = graph_.nodes()[node];
  const auto& file = each.module->file;
  // If none of the project's code mentions a name, another library may read it.
  const auto has_unknown_reader = [&](const std::string& name) {
    return !graph_.is_mentioned(name) && !std::ranges::contains(names_for_people, name);
  };
  if (use.mentions(node) || use.of(node).may_run ||
      (use.has_loaded(file) && std::ranges::any_of(each.definition->binds, has_unknown_reader))) {
    return true;
  }
  if (const auto type = graph_.class_of(node)) {
    return use.of(*type).may_run || use.mentions(*type);
  }
  return use.has_whole(*each.module) || (stage == Stage::benchmark && use.has_entered(file));
}

/// Decorators often copy docstrings at the start, so there the code must also name the owner.
bool CodeChange::reads_docstring(const CodeUse& use, const CodeGraph::Module& module,
                                 std::span<const std::string> names, Stage stage) const {
  return std::ranges::any_of(use.certain(), [&](std::size_t node) {
    const auto& reader = graph_.nodes()[node];
    const auto mentions = [&](std::string_view name) {
      return std::ranges::contains(reader.definition->mentions, name);
    };
    return (mentions("__doc__") || mentions("getdoc")) &&
           (stage == Stage::benchmark || std::ranges::any_of(names, mentions) ||
            (reader.module == &module && std::ranges::contains(names, module.outline->module)));
  });
}

std::set<std::pair<std::string, std::string>> CodeChange::names_entered(Side side,
                                                                        const Lines& lines) const {
  std::set<std::pair<std::string, std::string>> names;
  for (const auto& [file, numbers] : lines) {
    const auto* module = graph_.module_of(side, file);
    for (const int line : module != nullptr ? numbers : std::set<int>()) {
      for (const auto node : CodeGraph::nodes_at(*module, line)) {
        names.emplace(file, graph_.nodes()[node].definition->name);
      }
    }
  }
  return names;
}

}  // namespace rlbench::observe
