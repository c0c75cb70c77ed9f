#include "lib/observe/python_review.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "lib/python/hooks.hpp"

namespace rlbench::observe {

std::shared_ptr<const TracedPair> PythonReview::traces_of(const Sides<const Activity*>& activities,
                                                          const InputDifferences& differences) {
  TracedPair traces;
  Sides<std::vector<std::string>> modules;
  for (const Side side : both_sides) {
    const auto* activity = activities[side];
    if (activity == nullptr || !activity->code) {
      traces.has_gap = true;
      continue;
    }
    const auto& code = *activity->code;
    const auto by_keys = [&](const Lines& lines) {
      Lines keyed;
      for (const auto& [path, numbers] : lines) {
        if (auto key = below((*revisions_)[side].entry, path);
            key && !key->contains(python::hooks_folder)) {
          keyed.emplace(*std::move(key), numbers);
        }
      }
      return keyed;
    };
    traces.code[side] = {.entered = by_keys(code.entered), .inspected = by_keys(code.inspected)};
    traces.has_gap = traces.has_gap || !code.is_whole;
    modules[side] = code.modules;
    python_ = code.python;
  }
  traces.modules_differ = modules.base != modules.head;
  for (const auto* lines : {&traces.code.head.entered, &traces.code.head.inspected}) {
    for (const auto& [key, numbers] : *lines) {
      entered_[key].insert_range(numbers);
    }
  }
  modules_.insert_range(differences.modules);
  files_.insert_range(differences.files);
  return std::make_shared<const TracedPair>(std::move(traces));
}

void PythonReview::add(std::shared_ptr<const TracedPair> start,
                       std::shared_ptr<const TracedPair> own, Finding& finding) {
  benchmarks_.push_back({.start = std::move(start), .own = std::move(own), .finding = &finding});
}

void PythonReview::finish(ChangedFunctions& functions) {
  note_runs(functions);
  if (python_.empty()) {
    return;
  }
  Outliner outliner(python_, (*revisions_)[Side::head].environment);
  functions.add_revisions(*revisions_, outliner);
  if (is_only_layout(outliner)) {
    return;
  }
  const auto outlines = outline_loaded(outliner);
  if (!outlines) {
    for (const auto& each : benchmarks_) {
      each.finding->add_reason("a module that it loads could not be parsed");
    }
    return;
  }
  const CodeChange change(*outlines);
  std::map<const TracedPair*, ReachedCode> at_start;
  for (const auto& [start, own, finding] : benchmarks_) {
    if (!at_start.contains(start.get())) {
      at_start[start.get()] = change.reach(start->code, Stage::start);
    }
    auto reached = change.reach(own->code, Stage::benchmark);
    const auto& earlier = at_start.at(start.get());
    reached.entered.insert_range(earlier.entered);
    reached.possible.insert_range(earlier.possible);
    reached.paths_differ = reached.paths_differ || earlier.paths_differ;
    add_reach({.modules_differ = start->modules_differ || own->modules_differ,
               .has_gap = start->has_gap || own->has_gap},
              reached, *finding);
  }
}

/// Whether the modules differ only in comments and layout. The others then need no outline.
bool PythonReview::is_only_layout(Outliner& outliner) const {
  std::set<std::filesystem::path> paths;
  for (const auto& key : modules_) {
    paths.insert({revisions_->path_of(Side::base, key), revisions_->path_of(Side::head, key)});
  }
  outliner.add(paths);
  return std::ranges::all_of(modules_, [&](const std::string& key) {
    const auto* base = outliner.find(revisions_->path_of(Side::base, key));
    const auto* head = outliner.find(revisions_->path_of(Side::head, key));
    const auto content = [](const Definition& each) {
      return std::tie(each.name, each.head, each.body, each.docstring);
    };
    return base != nullptr && head != nullptr && base->docstring == head->docstring &&
           std::ranges::equal(base->definitions, head->definitions, {}, content, content);
  });
}

std::optional<Outlines> PythonReview::outline_loaded(Outliner& outliner) const {
  // Some template engines give their code the name of the template.
  auto keys = std::views::keys(entered_) |
              std::views::filter([](const std::string& key) { return key.ends_with(".py"); });
  std::set<std::filesystem::path> paths;
  for (const auto& key : keys) {
    paths.insert(revisions_->path_of(Side::head, key));
  }
  outliner.add(paths);
  Outlines outlines;
  for (const auto& key : keys) {
    if (const auto* outline = outliner.find(revisions_->path_of(Side::head, key))) {
      outlines[key] = {.base = outline, .head = outline};
    } else if (std::error_code gone; exists(revisions_->path_of(Side::head, key), gone)) {
      return std::nullopt;
    }
  }
  for (const auto& key : modules_) {
    auto& sides = outlines[key];
    sides.base = outliner.find(revisions_->path_of(Side::base, key));
    if (sides.base == nullptr || sides.head == nullptr) {
      return std::nullopt;
    }
  }
  // The outline of head's version does not fit base's lines. Such a file reaches all that use it.
  std::erase_if(outlines, [&](const auto& each) {
    return files_.contains(each.first) && !modules_.contains(each.first);
  });
  return outlines;
}

void PythonReview::add_reach(const TracedPair& traces, const ReachedCode& reached,
                             Finding& finding) const {
  const auto& changes = reached.entered.empty() ? reached.possible : reached.entered;
  std::vector<model::ChangedCode> described;
  described.reserve(changes.size());
  for (const auto& change : changes) {
    described.push_back(revisions_->describe(change));
  }
  if (!described.empty()) {
    const auto& first = described.front();
    finding.reason = first.name.empty()
                         ? fmt::format("'{}' does something else as it is loaded", first.file)
                         : fmt::format("it {} {}, which differs",
                                       reached.entered.empty() ? "may use" : "runs", first.name);
  }
  finding.changes.insert_range(finding.changes.begin(), described);
  if (traces.has_gap) {
    finding.add_reason("it may run changed Python where rlbench cannot see, as in a fork");
  } else if (traces.modules_differ) {
    finding.add_reason("the sides load different modules");
  } else if (reached.paths_differ) {
    finding.add_reason("the sides enter different functions");
  }
}

void PythonReview::note_runs(ChangedFunctions& functions) const {
  const bool has_gap = std::ranges::any_of(benchmarks_, [](const Benchmark& each) {
    return each.own->has_gap && !each.own->code.base.entered.empty();
  });
  for (const auto& [key, lines] : entered_) {
    const auto file = revisions_->describe({.file = key}).file;
    functions.add_entered(file, lines);
    if (has_gap) {
      functions.add_whole_file(file);
    }
  }
  for (const auto& key : files_) {
    // Head's trace covers a module that only head loads.
    if (!entered_.contains(key) ||
        (*revisions_)[Side::base].files.contains(revisions_->in_checkout(key).value_or(""))) {
      functions.add_whole_file(revisions_->describe({.file = key}).file);
    }
  }
}

}  // namespace rlbench::observe
