#include "lib/project/loosened.hpp"

namespace rlbench::project {

std::vector<compare::Loosening> loosened(const compare::Sides<suite::Policy>& policies,
                                         std::span<const Match> matches) {
  const auto& [base, head] = policies;
  const compare::Sides<double> overall{.base = base.threshold_pct, .head = head.threshold_pct};
  std::vector<compare::Loosening> limits{
      {.setting = "threshold", .value = overall},
      {.setting = "memory_threshold",
       .value = {.base = base.memory_threshold_pct, .head = head.memory_threshold_pct}},
      {.setting = "memory_floor_mib",
       .value = {.base = base.memory_floor_mib, .head = head.memory_floor_mib}}};
  for (const auto& match : matches) {
    if (match.base && match.head) {
      const auto& fullname = match.head->benchmark.fullname;
      const compare::Sides<double> own{.base = base.threshold_for(match.base->benchmark.fullname),
                                       .head = head.threshold_for(fullname)};
      if (own != overall) {
        limits.push_back({.setting = "threshold", .fullname = fullname, .value = own});
      }
    }
  }
  std::erase_if(limits, [](const auto& limit) { return limit.value.head <= limit.value.base; });
  return limits;
}

}  // namespace rlbench::project
