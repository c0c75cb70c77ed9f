#include "lib/observe/code_graph.hpp"

#include <algorithm>

namespace rlbench::observe {

CodeGraph::CodeGraph(const Outlines& outlines) : outlines_(outlines) {
  for (const auto& [file, sides] : outlines) {
    for (const Side side : both_sides) {
      if (sides[side] != nullptr && !modules_.contains(sides[side])) {
        add_module(file, *sides[side]);
      }
    }
  }
  add_registries();
}

void CodeGraph::add_registries() {
  for (auto& node : nodes_) {
    if (node.definition->kind != Definition::Kind::effect) {
      continue;
    }
    for (const auto& name : node.definition->mentions) {
      for (const auto called : nodes_that_bind(name)) {
        node.registries.append_range(nodes_[called].definition->fills);
      }
    }
  }
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    for (const auto name : nodes_[index].registries) {
      binders_[name].push_back(index);
    }
  }
}

void CodeGraph::add_module(const std::string& file, const Outline& outline) {
  const auto& module =
      modules_[&outline] = {.file = file, .outline = &outline, .first = nodes_.size()};
  for (const auto& definition : outline.definitions) {
    const auto index = nodes_.size();
    nodes_.push_back({.definition = &definition, .module = &module});
    if (definition.parent >= 0) {
      const auto parent = module.first + static_cast<std::size_t>(definition.parent);
      nodes_.back().parent = parent;
      nodes_.at(parent).children.push_back(index);
    }
    for (const auto& name : definition.binds) {
      binders_[name].push_back(index);
    }
    // An import only passes a name on.
    if (definition.kind != Definition::Kind::import) {
      mentioned_.insert_range(definition.mentions);
      mentioned_.insert_range(definition.values);
    } else if (definition.binds != definition.mentions) {
      mentioned_.insert_range(definition.mentions);
    }
  }
}

const CodeGraph::Module* CodeGraph::module_of(Side side, const std::string& file) const {
  const auto found = outlines_.find(file);
  return found == outlines_.end() || found->second[side] == nullptr
             ? nullptr
             : &modules_.at(found->second[side]);
}

std::vector<std::size_t> CodeGraph::nodes_at(const Module& module, int line) {
  std::vector<std::size_t> found;
  int latest_start = 1;
  auto index = module.first;
  for (const auto& each : module.outline->definitions) {
    if (latest_start <= each.first_line && each.first_line <= line && line <= each.last_line) {
      found.resize(each.first_line == latest_start ? found.size() : 0);
      found.push_back(index);
      latest_start = each.first_line;
    }
    ++index;
  }
  return found;
}

std::span<const std::size_t> CodeGraph::nodes_that_bind(std::string_view name) const {
  const auto found = binders_.find(name);
  return found == binders_.end() ? std::span<const std::size_t>() : found->second;
}

bool CodeGraph::is_exported(std::size_t node) const {
  const auto& own = nodes_[node];
  const auto& module = own.module->outline->module;
  const auto takes_it = [&](const Node& other) {
    const auto& each = *other.definition;
    const bool renames_module =
        std::ranges::contains(each.whole, module) && !std::ranges::contains(each.binds, module);
    return each.uses(module) &&
           (renames_module || each.uses("*") ||
            std::ranges::any_of(own.definition->binds,
                                [&](const std::string& name) { return each.uses(name); }));
  };
  // A relative import does not name its package.
  return own.parent || own.module->file.ends_with("__init__.py") ||
         std::ranges::any_of(nodes_, takes_it);
}

std::optional<std::size_t> CodeGraph::class_of(std::size_t node) const {
  const auto parent = nodes_[node].parent;
  return parent && nodes_[*parent].definition->kind == Definition::Kind::type ? parent
                                                                              : std::nullopt;
}

}  // namespace rlbench::observe
