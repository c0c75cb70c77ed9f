#include "lib/bisect/endpoints.hpp"

#include <fmt/format.h>

#include "lib/error/error.hpp"

namespace rlbench::bisect {

Sides<git::Revision> resolve_endpoints(const git::Repository& repository,
                                       const Sides<std::string>& names,
                                       std::vector<std::string>& warnings) {
  const auto good = repository.resolve(names.base);
  const auto bad = repository.resolve(names.head);
  if (good.commit == bad.commit) {
    throw Error(fmt::format("'{}' and '{}' are the same commit", good.label, bad.label),
                "name a commit that was fast, and then a later one that is slow");
  }
  const auto fork = repository.merge_base(good, bad, "name two commits of one history");
  if (fork.commit == bad.commit) {
    throw Error(
        fmt::format("the bad commit '{}' is older than the good one, '{}'", bad.label, good.label),
        "name the older one first: bisect looks for a loss of speed, not for a gain");
  }
  if (fork.commit == good.commit) {
    return {.base = good, .head = bad};
  }
  warnings.push_back(fmt::format(
      "'{0}' is not an ancestor of '{1}', so their merge base took its place; what '{0}' has "
      "gained since then is no loss of '{1}'",
      good.label, bad.label));
  return {.base = fork, .head = bad};
}

}  // namespace rlbench::bisect
