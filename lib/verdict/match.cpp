#include "lib/verdict/match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <string_view>
#include <unordered_map>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"

namespace rlbench::verdict {
namespace {

std::vector<Match> join(const Listings& listings,
                        const std::map<std::string, std::string>& aliases) {
  std::vector<Match> matches;
  std::unordered_map<std::string_view, std::size_t> on_head;
  for (const auto& benchmark : listings.head) {
    on_head.emplace(benchmark.fullname, matches.size());
    matches.push_back(
        {.fullname = {.head = benchmark.fullname}, .position = {.head = matches.size()}});
  }
  const auto new_name = config::renamer(aliases);
  // Equal names go first, so that no alias takes their place.
  for (const bool by_alias : {false, true}) {
    for (std::size_t i = 0; i < listings.base.size(); ++i) {
      const auto& name = listings.base[i].fullname;
      if (on_head.contains(name) == by_alias) {
        continue;
      }
      const auto found = on_head.find(by_alias ? new_name(name) : name);
      const bool joins = found != on_head.end() && !matches[found->second].on(Side::base);
      auto& match = joins ? matches[found->second] : matches.emplace_back();
      match.fullname.base = name;
      match.position.base = i;
    }
  }
  return matches;
}

Error nothing_selected(const Listings& listings, const config::Selection& selection) {
  std::vector<std::string> names;
  for (const Side side : {Side::head, Side::base}) {
    for (const auto& benchmark : listings[side]) {
      names.insert(names.end(), {benchmark.fullname, benchmark.name});
    }
  }
  if (names.empty()) {
    return Error("there are no benchmarks", "add a [[suite]] to rlbench.toml, or register one");
  }
  if (selection.patterns.empty()) {
    return Error("no benchmark is selected: all are tagged slow", "add --all, or pick with -k");
  }
  const auto& typed = selection.patterns.front().text();
  return Error(fmt::format("no benchmark matches -k '{}'", typed),
               suggest(typed, names, "'rlbench list --all' shows their names"));
}

}  // namespace

Sides<std::vector<std::string>> fullnames_of(std::span<const Match> matches) {
  Sides<std::vector<std::string>> fullnames;
  for (const auto& match : matches) {
    for (const Side side : both_sides) {
      fullnames[side].insert(fullnames[side].end(), match.on(side) ? 1 : 0, match.fullname[side]);
    }
  }
  return fullnames;
}

std::vector<Match> match_benchmarks(const Listings& listings, const config::Selection& selection,
                                    const config::EffectivePolicy& policy) {
  auto matches = join(listings, policy.used.aliases);
  auto fullnames = fullnames_of(matches);
  const auto limits = policy.among(fullnames).used;
  fullnames.head.append_range(fullnames.base);
  auto wanted = selection;
  for (auto& pattern : wanted.patterns) {
    pattern = pattern.among(fullnames.head);
  }
  const auto name_in_policy = [&](const Match& match) -> const std::string& {
    return policy.by_old_names && match.on(Side::base) ? match.fullname.base : match.name();
  };
  std::vector<Match*> selected;
  for (auto& match : matches) {
    const bool included = std::ranges::any_of(both_sides, [&](Side side) {
      return match.on(side) && wanted.includes(listings[side][match.position[side]]);
    });
    match.excluded = included && limits.excludes(name_in_policy(match));
    match.selected = included && !match.excluded;
    if (match.selected) {
      selected.push_back(&match);
    }
  }
  // All shards share one allowance for false alarms.
  const auto compared = static_cast<std::size_t>(std::ranges::count_if(selected, &Match::on_both));
  // Names are dealt out in sorted order. Every shard then agrees on the shares, and relatives,
  // which tend to take equally long, go to different ones.
  std::ranges::sort(selected, {}, &Match::name);
  for (const auto [turn, match] : std::views::enumerate(selected)) {
    match->rule = {.threshold_pct = limits.threshold_for(name_in_policy(*match)),
                   .benchmarks = compared};
    match->in_shard = turn % selection.shard.count == selection.shard.index - 1;
  }
  return matches;
}

std::vector<Match> select_benchmarks(const Listings& listings, const config::Selection& selection,
                                     const config::EffectivePolicy& policy) {
  auto matches = match_benchmarks(listings, selection, policy);
  if (std::ranges::none_of(matches, &Match::selected)) {
    if (std::ranges::any_of(matches, &Match::excluded)) {
      throw Error("every selected benchmark is excluded",
                  "shorten `exclude` in rlbench.toml, or select others");
    }
    throw nothing_selected(listings, selection);
  }
  const auto runs_on_head = [](const Match& match) {
    return match.selected && match.on(Side::head);
  };
  if (selection.shard.count > 1 && std::ranges::none_of(matches, runs_on_head)) {
    throw Error("nothing could be judged: head has none of the selected benchmarks",
                "'rlbench list' shows what it has");
  }
  return matches;
}

}  // namespace rlbench::verdict
