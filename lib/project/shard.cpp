#include "lib/project/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "lib/error/error.hpp"

namespace rlbench::project {
namespace {

/// 0 unless it is a whole number.
int number_in(std::string_view text) {
  int number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc{} && end == text.end() ? number : 0;
}

}  // namespace

std::set<std::string> Shard::share_of(std::vector<std::string> fullnames) const {
  std::ranges::sort(fullnames);
  std::set<std::string> share;
  for (auto i = static_cast<std::size_t>(index - 1); i < fullnames.size();
       i += static_cast<std::size_t>(count)) {
    share.insert(std::move(fullnames[i]));
  }
  return share;
}

Shard parse_shard(std::string_view text) {
  const auto slash = text.find('/');
  const Shard shard{
      .index = number_in(text.substr(0, slash)),
      .count = slash == std::string_view::npos ? 0 : number_in(text.substr(slash + 1))};
  if (shard.index < 1 || shard.index > shard.count) {
    throw Error(fmt::format("--shard: '{}' is not I/N with I from 1 to N", text),
                "write it like 1/4, and run 2/4, 3/4 and 4/4 too");
  }
  return shard;
}

}  // namespace rlbench::project
