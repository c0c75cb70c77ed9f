#pragma once

#include <set>
#include <string>
#include <vector>

namespace rlbench::model {

/// Takes out of `fullnames` those that a file, a folder or a parent called `part` stands for. A
/// final
/// * stands for any text.
[[nodiscard]] std::vector<std::string> take_members(const std::string& part,
                                                    std::set<std::string>& fullnames);

}  // namespace rlbench::model
