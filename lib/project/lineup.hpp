#pragma once

// Which benchmarks take part, and which of base's meets which of head's.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/compare/player.hpp"
#include "lib/project/shard.hpp"
#include "lib/suite/config.hpp"
#include "lib/suite/pattern.hpp"

namespace rlbench::project {

using Match = compare::Sides<std::optional<compare::Entrant>>;

struct Selection {
  /// A benchmark that any of these finds is selected, slow or not.
  std::vector<suite::Pattern> patterns;
  bool slow_too = false;
  Shard shard;

  [[nodiscard]] bool includes(const suite::Benchmark& benchmark) const;
};

/// As head knows it, if it does.
[[nodiscard]] std::string fullname_of(const Match& match);

/// Head's benchmarks in order, then those that only base has. An alias joins two names when base
/// has only the old one and head only the new. Being selected on either side is enough.
/// Returns the selection's shard of them. Throws an Error when no shard gets any.
[[nodiscard]] std::vector<Match> line_up(std::span<const compare::Entrant> base,
                                         std::span<const compare::Entrant> head,
                                         const Selection& selection,
                                         const std::map<std::string, std::string>& aliases = {});

/// A warning for each threshold pattern, alias and --accept pattern that names no benchmark.
[[nodiscard]] std::vector<std::string> idle_settings(const suite::Policy& policy,
                                                     std::span<const suite::Pattern> accepted,
                                                     std::span<const std::string> fullnames);

}  // namespace rlbench::project
