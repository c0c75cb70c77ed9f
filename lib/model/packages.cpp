#include "lib/model/packages.hpp"

#include <ranges>
#include <set>

namespace rlbench::model {
namespace {

std::optional<std::string> entry_of(const std::map<std::string, std::string>& entries,
                                    const std::string& name) {
  const auto found = entries.find(name);
  return found == entries.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::vector<PackageChange> changes_between(const Sides<Packages>& packages) {
  const auto needs = [](const Packages& side, const std::string& name) {
    return side.resolved.contains(name) || (!side.complete && side.own.contains(name));
  };
  std::set<std::string> names;
  for (const Side side : both_sides) {
    names.insert_range(std::views::keys(packages[side].resolved));
    for (const auto& name : std::views::keys(packages[side].bounds)) {
      if (needs(packages[side], name)) {
        names.insert(name);
      }
    }
  }
  std::vector<PackageChange> changes;
  for (const auto& name : names) {
    PackageChange change{.name = name};
    for (const Side side : both_sides) {
      const auto& own = packages[side];
      const auto resolved = entry_of(own.resolved, name);
      change.version[side] = resolved ? resolved : entry_of(own.own, name);
      if (needs(own, name)) {
        change.declared[side] = entry_of(own.bounds, name).value_or("any");
      }
    }
    if (change.version.base != change.version.head ||
        change.declared.base != change.declared.head) {
      changes.push_back(std::move(change));
    }
  }
  return changes;
}

}  // namespace rlbench::model
