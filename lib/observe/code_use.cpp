#include "lib/observe/code_use.hpp"

#include <algorithm>
#include <utility>

namespace rlbench::observe {

bool is_special(const Definition& definition) {
  return std::ranges::any_of(definition.binds, [](const std::string& name) {
    return name.starts_with("__") && name.ends_with("__");
  });
}

CodeUse::CodeUse(const CodeGraph& graph, const Sides<EnteredCode>& code, Stage stage)
    : graph_(&graph), stage_(stage), states_(graph.nodes().size()), followed_(states_.size()) {
  for (const Side side : both_sides) {
    for (const bool inspected : {false, true}) {
      for (const auto& [file, lines] : inspected ? code[side].inspected : code[side].entered) {
        if (const auto* module = graph.module_of(side, file)) {
          add_lines(*module, lines, inspected);
        }
      }
    }
  }
  while (!waiting_.empty()) {
    const auto node = waiting_.back();
    waiting_.pop_back();
    offer(node);
  }
}

void CodeUse::add_lines(const CodeGraph::Module& module, const std::set<int>& lines,
                        bool inspected) {
  const auto& nodes = graph_->nodes();
  if (lines.contains(0)) {
    loaded_.insert(module.file);
    for (auto node = module.first; node < module.first + module.outline->definitions.size();
         ++node) {
      if (nodes[node].definition->kind == Definition::Kind::effect) {
        certain_.insert(node);
        follow(node, Mention::read);
      }
    }
  }
  for (const int line : lines) {
    for (const auto node : CodeGraph::nodes_at(module, line)) {
      (inspected ? states_[node].inspected : states_[node].entered) = true;
      entered_.insert(module.file);
      certain_.insert(node);
      may_run(node, stage_ == Stage::start ? Mention::read : Mention::certain);
      if (const auto type = graph_->class_of(node)) {
        use_class(*type);
      }
    }
  }
}

void CodeUse::mention(const std::vector<std::string>& names, Mention how) {
  for (const auto& name : names) {
    if (auto& known = mentions_[name]; known < how) {
      known = how;
      waiting_.append_range(graph_->nodes_that_bind(name));
    }
  }
}

void CodeUse::follow(std::size_t node, Mention how) {
  if (followed_[node] < how) {
    followed_[node] = how;
    const auto& definition = *graph_->nodes()[node].definition;
    mention(definition.mentions, how);
    mention(definition.values, Mention::read);
    // Whether an import's name is passed on whole shows where it is used, unless it is renamed.
    if (definition.kind != Definition::Kind::import || definition.binds != definition.mentions) {
      whole_.insert_range(definition.whole);
    }
  }
}

void CodeUse::offer(std::size_t node) {
  const auto& each = graph_->nodes()[node];
  const auto how = mention_of(node);
  if (each.definition->kind == Definition::Kind::function) {
    const auto type = graph_->class_of(node);
    const bool is_local = each.parent && !type;
    if (is_local || (how >= Mention::possible && (!type || states_[*type].may_run))) {
      may_run(node, Mention::possible);
    }
    return;
  }
  follow(node, how);
  for (const auto registry : each.registries) {
    // A registry of classes would otherwise put them all in use.
    if (const auto found = mentions_.find(registry); found != mentions_.end()) {
      follow(node, std::min(found->second, Mention::possible));
    }
  }
  if (each.definition->kind == Definition::Kind::type && how == Mention::certain) {
    use_class(node);
  }
}

void CodeUse::may_run(std::size_t function, Mention how) {
  if (!std::exchange(states_[function].may_run, true) && stage_ == Stage::benchmark) {
    waiting_.append_range(graph_->nodes()[function].children);
  }
  follow(function, how);
}

void CodeUse::use_class(std::size_t type) {
  if (!std::exchange(states_[type].may_run, true) && stage_ == Stage::benchmark) {
    follow(type, Mention::certain);  // Its bases are then in use too.
    waiting_.append_range(graph_->nodes()[type].children);
  }
}

bool CodeUse::module_mentions(std::size_t node) const {
  const auto& own = graph_->nodes()[node];
  const auto& definitions = own.module->outline->definitions;
  for (std::size_t position = 0; position < definitions.size(); ++position) {
    const auto other = own.module->first + position;
    if (other != node && followed_[other] != Mention::none &&
        std::ranges::any_of(own.definition->binds, [&](const std::string& name) {
          return definitions[position].uses(name);
        })) {
      return true;
    }
  }
  return false;
}

CodeUse::Mention CodeUse::mention_of(std::size_t node) const {
  auto strongest = Mention::none;
  for (const auto& name : graph_->nodes()[node].definition->binds) {
    if (const auto found = mentions_.find(name); found != mentions_.end()) {
      strongest = std::max(strongest, found->second);
    }
  }
  return strongest;
}

}  // namespace rlbench::observe
