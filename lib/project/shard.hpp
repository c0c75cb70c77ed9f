#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rlbench::project {

/// One of `count` shares of the benchmarks, counted from 1.
struct Shard {
  int index = 1;
  int count = 1;

  /// Names are dealt out in sorted order. Every runner then agrees on the shares, and relatives,
  /// which tend to take equally long, go to different ones.
  [[nodiscard]] std::set<std::string> share_of(std::vector<std::string> fullnames) const;

  template <typename Item, typename Name>
  void keep_share(std::vector<Item>& items, Name fullname) const {
    if (count == 1) {
      return;
    }
    std::vector<std::string> fullnames;
    fullnames.reserve(items.size());
    for (const auto& item : items) {
      fullnames.push_back(std::invoke(fullname, item));
    }
    const auto share = share_of(std::move(fullnames));
    std::erase_if(items,
                  [&](const Item& item) { return !share.contains(std::invoke(fullname, item)); });
  }
};

/// Reads "2/4".
[[nodiscard]] Shard parse_shard(std::string_view text);

}  // namespace rlbench::project
