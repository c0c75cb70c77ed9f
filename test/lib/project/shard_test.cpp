#include "lib/project/shard.hpp"

#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <ranges>

#include "lib/error/error.hpp"

namespace rlbench::project {

TEST_CASE("shards get equal shares that make up the whole, in whatever order it is listed") {
  CHECK(rc::check([](const std::set<std::string>& names) {
    const int count = *rc::gen::inRange(1, 9);
    std::multiset<std::string> dealt;
    for (const int index : std::views::iota(1, count + 1)) {
      const Shard shard{.index = index, .count = count};
      const auto share = shard.share_of({names.begin(), names.end()});
      RC_ASSERT(share == shard.share_of({names.rbegin(), names.rend()}));
      RC_ASSERT(share.size() - (names.size() / static_cast<std::size_t>(count)) <= 1U);
      dealt.insert(share.begin(), share.end());
    }
    RC_ASSERT(dealt == std::multiset(names.begin(), names.end()));
  }));
}

TEST_CASE("a shard is written I/N, counted from 1") {
  CHECK(parse_shard("2/12").index == 2);
  CHECK(parse_shard("2/12").count == 12);
  for (const char* text : {"", "1", "0/2", "3/2", "-1/2", "1/0", "1/2/3", "a/b", "1/99999999999"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_shard(text), Error);
  }
}

}  // namespace rlbench::project
