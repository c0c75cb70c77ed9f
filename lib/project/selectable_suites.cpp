#include "lib/project/selectable_suites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "lib/error/error.hpp"

namespace rlbench::project {

bool drop_unselectable_suites(std::span<LoadedRevision* const> revisions,
                              const config::Selection& selection, const config::Policy& policy) {
  // An alias may join a selected benchmark to one with any other prefix.
  if (selection.patterns.empty() || !policy.aliases.empty()) {
    return false;
  }
  std::set<std::string> needed;
  std::set<std::string> prefixes;
  for (const auto* revision : revisions) {
    for (const auto& suite : revision->suites) {
      const auto& prefix = *prefixes.insert(suite.config.prefix).first;
      if (std::ranges::any_of(selection.patterns,
                              [&](const auto& each) { return each.may_match_under(prefix); })) {
        needed.insert(suite.config.name);
      }
    }
  }
  if (needed.empty() && !prefixes.empty()) {
    throw Error(fmt::format("no benchmark matches -k '{}'", selection.patterns.front().text()),
                fmt::format("their names start with '{}'", fmt::join(prefixes, "' or '")));
  }
  std::size_t dropped = 0;
  for (auto* revision : revisions) {
    dropped += std::erase_if(revision->suites, [&](const LoadedSuite& suite) {
      return !needed.contains(suite.config.name);
    });
  }
  return dropped > 0;
}

}  // namespace rlbench::project
