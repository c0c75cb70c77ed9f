#include <catch2/catch_test_macros.hpp>

#include "lib/config/selection.hpp"
#include "lib/error/error.hpp"

namespace rlbench::config {

TEST_CASE("a shard is written I/N, counted from 1") {
  CHECK(parse_shard("2/12").index == 2);
  CHECK(parse_shard("2/12").count == 12);
  for (const char* text : {"", "1", "0/2", "3/2", "-1/2", "1/0", "1/2/3", "a/b", "1/99999999999"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_shard(text), Error);
  }
}

}  // namespace rlbench::config
