#include "lib/stats/results.hpp"

#include <algorithm>

#include "lib/stats/estimator.hpp"

namespace rlbench::stats {

bool has_digests(const model::PairSamples& pair) {
  return pair.sides.base.digest && pair.sides.head.digest && !work_changed(pair);
}

const model::PairSamples* first_with_other_results(std::span<const model::PairSamples> pairs) {
  const auto found = std::ranges::find_if(pairs, [](const model::PairSamples& pair) {
    return has_digests(pair) && pair.sides.base.digest != pair.sides.head.digest;
  });
  return found == pairs.end() ? nullptr : &*found;
}

}  // namespace rlbench::stats
