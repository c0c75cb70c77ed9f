#include "lib/config/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace rlbench::config {

double Policy::threshold_for(const std::string& fullname) const {
  const auto match = std::ranges::find_if(
      thresholds, [&](const auto& threshold) { return threshold.pattern.found_in(fullname); });
  return match == thresholds.end() ? threshold_pct : match->pct;
}

bool Policy::excludes(const std::string& fullname) const {
  return std::ranges::any_of(excluded, [&](const auto& each) { return each.found_in(fullname); });
}

Policy Policy::among(std::span<const std::string> fullnames) const {
  auto result = *this;
  for (auto& threshold : result.thresholds) {
    threshold.pattern = threshold.pattern.among(fullnames);
  }
  for (auto& pattern : result.excluded) {
    pattern = pattern.among(fullnames);
  }
  return result;
}

EffectivePolicy EffectivePolicy::among(const Sides<std::vector<std::string>>& fullnames) const {
  auto all = fullnames.base;
  all.append_range(fullnames.head);
  auto result = *this;
  result.used = used.among(by_old_names ? fullnames.base : all);
  if (written) {
    result.written = {.base = written->base.among(fullnames.base),
                      .head = written->head.among(all)};
  }
  for (auto& pattern : result.flags.accepted) {
    pattern = pattern.among(all);
  }
  return result;
}

bool is_pattern_alias(const std::string& new_name) {
  return new_name.contains("$1") || new_name.contains("${1}") || new_name.contains("\\1");
}

std::function<std::string(const std::string&)> renamer(
    const std::map<std::string, std::string>& aliases) {
  std::vector<std::pair<Pattern, std::string>> patterns;
  for (const auto& [old_name, new_name] : aliases) {
    if (is_pattern_alias(new_name)) {
      patterns.emplace_back(Pattern(old_name, "[aliases]"), new_name);
    }
  }
  return [aliases, patterns](const std::string& name) {
    if (const auto exact = aliases.find(name); exact != aliases.end()) {
      return exact->second;
    }
    for (const auto& [pattern, new_name] : patterns) {
      if (auto renamed = pattern.rewrite(name, new_name)) {
        return *std::move(renamed);
      }
    }
    return std::string(name);
  };
}

std::vector<std::string> EffectivePolicy::flags_to_repeat() const {
  const auto& own = written ? written->head : used;
  std::vector<std::string> words;
  // No flag can say what patterns do.
  if (!flags.threshold_pct && used.thresholds.empty() &&
      (used.threshold_pct != own.threshold_pct || !own.thresholds.empty())) {
    words = {"--threshold", fmt::to_string(used.threshold_pct)};
  }
  if (!flags.memory_threshold_pct && used.memory.threshold_pct != own.memory.threshold_pct) {
    words.insert(words.end(), {"--memory-threshold", fmt::to_string(used.memory.threshold_pct)});
  }
  if (!flags.measures_all && used.measures_all != own.measures_all) {
    words.insert(words.end(), {"--measure", used.measures_all ? "all" : "reached"});
  }
  return words;
}

EffectivePolicy effective_policy(const PolicySources& sources, const PolicyFlags& flags) {
  const auto sides = sources.sides.value_or(Sides<Policy>{});
  auto used = sources.work_tree.value_or(sides.head);
  const bool base_counts = sources.inside_actions && (sources.sides || sources.target);
  if (base_counts) {
    // The change that renames a benchmark is the one that brings its alias.
    auto aliases = std::exchange(used, sources.target.value_or(sides.base)).aliases;
    aliases.merge(used.aliases);
    used.aliases = std::move(aliases);
  }
  if (flags.threshold_pct) {
    used.threshold_pct = *flags.threshold_pct;
    used.thresholds.clear();
  }
  used.memory.threshold_pct = flags.memory_threshold_pct.value_or(used.memory.threshold_pct);
  used.measures_all = flags.measures_all.value_or(used.measures_all);
  return {.used = used, .by_old_names = base_counts, .flags = flags, .written = sources.sides};
}

}  // namespace rlbench::config
