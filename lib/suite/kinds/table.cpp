#include "lib/suite/kinds/table.hpp"

#include <algorithm>

namespace rlbench::suite {

config::Kinds kind_keys() {
  config::Kinds keys;
  for (const auto* kind : kinds) {
    keys.emplace(kind->name, kind->keys);
  }
  return keys;
}

const Kind& kind_of(const config::SuiteConfig& config) {
  return **std::ranges::find(kinds, config.kind, &Kind::name);
}

}  // namespace rlbench::suite
