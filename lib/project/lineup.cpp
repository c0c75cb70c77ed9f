#include "lib/project/lineup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"

namespace rlbench::project {
namespace {

using compare::Entrant;

std::vector<Match> join(std::span<const Entrant> base, std::span<const Entrant> head,
                        const std::map<std::string, std::string>& aliases) {
  std::vector<Match> matches;
  std::map<std::string, std::size_t> on_head;
  for (const auto& entrant : head) {
    on_head.emplace(entrant.benchmark.fullname, matches.size());
    matches.push_back({.head = entrant});
  }
  std::vector<const Entrant*> unmatched;
  for (const auto& entrant : base) {
    if (const auto same = on_head.find(entrant.benchmark.fullname); same != on_head.end()) {
      matches[same->second].base = entrant;
    } else {
      unmatched.push_back(&entrant);
    }
  }
  for (const auto* entrant : unmatched) {
    const auto alias = aliases.find(entrant->benchmark.fullname);
    const auto renamed = alias == aliases.end() ? on_head.end() : on_head.find(alias->second);
    if (renamed != on_head.end() && !matches[renamed->second].base) {
      matches[renamed->second].base = *entrant;
    } else {
      matches.push_back({.base = *entrant});
    }
  }
  return matches;
}

Error nothing_selected(std::span<const Match> all, const Selection& selection) {
  if (all.empty()) {
    return Error("there are no benchmarks", "add a [[suite]] to rlbench.toml, or register one");
  }
  if (selection.patterns.empty()) {
    return Error("no benchmark is selected: all are tagged slow", "add --all, or pick with -k");
  }
  std::vector<std::string> names;
  for (const auto& match : all) {
    if (const auto& entrant = match.head ? match.head : match.base) {
      names.push_back(entrant->benchmark.fullname);
      names.push_back(entrant->benchmark.name);
    }
  }
  const auto& typed = selection.patterns.front().text();
  return Error(fmt::format("no benchmark matches -k '{}'", typed),
               suggest(typed, names, "'rlbench list --all' shows their names"));
}

}  // namespace

bool Selection::includes(const suite::Benchmark& benchmark) const {
  if (patterns.empty()) {
    return slow_too || !std::ranges::contains(benchmark.tags, "slow");
  }
  return std::ranges::any_of(
      patterns, [&](const auto& pattern) { return pattern.found_in(benchmark.fullname); });
}

std::string fullname_of(const Match& match) {
  const auto& entrant = match.head ? match.head : match.base;
  return entrant ? entrant->benchmark.fullname : "";
}

std::vector<Match> line_up(std::span<const Entrant> base, std::span<const Entrant> head,
                           const Selection& selection,
                           const std::map<std::string, std::string>& aliases) {
  const auto all = join(base, head, aliases);
  std::vector<Match> selected;
  for (const auto& match : all) {
    if ((match.base && selection.includes(match.base->benchmark)) ||
        (match.head && selection.includes(match.head->benchmark))) {
      selected.push_back(match);
    }
  }
  if (selected.empty()) {
    throw nothing_selected(all, selection);
  }
  selection.shard.keep_share(selected, fullname_of);
  return selected;
}

std::vector<std::string> idle_settings(const suite::Policy& policy,
                                       std::span<const suite::Pattern> accepted,
                                       std::span<const std::string> fullnames) {
  std::vector<std::string> warnings;
  const auto check = [&](const suite::Pattern& pattern, std::string_view what) {
    if (std::ranges::none_of(fullnames, [&](const auto& name) { return pattern.found_in(name); })) {
      warnings.push_back(fmt::format("{} '{}' matches no benchmark", what, pattern.text()));
    }
  };
  for (const auto& threshold : policy.thresholds) {
    check(threshold.pattern, "the threshold pattern");
  }
  for (const auto& pattern : accepted) {
    check(pattern, "--accept");
  }
  const std::set<std::string> known(fullnames.begin(), fullnames.end());
  for (const auto& [old_name, new_name] : policy.aliases) {
    if (!known.contains(new_name)) {
      warnings.push_back(fmt::format("the alias for '{}' leads to '{}', which is no benchmark",
                                     old_name, new_name));
    }
  }
  return warnings;
}

}  // namespace rlbench::project
