#include "lib/model/names.hpp"

namespace rlbench::model {

std::vector<std::string> take_members(const std::string& part, std::set<std::string>& fullnames) {
  const auto starts = part.ends_with('*') ? std::vector{part.substr(0, part.size() - 1)}
                                          : std::vector{part + "::", part + '/'};
  std::vector<std::string> members;
  for (const auto& start : starts) {
    for (auto next = fullnames.lower_bound(start);
         next != fullnames.end() && next->starts_with(start); next = fullnames.erase(next)) {
      members.push_back(*next);
    }
  }
  return members;
}

}  // namespace rlbench::model
