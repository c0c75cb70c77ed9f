#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "lib/error/nearest.hpp"

namespace rlbench {

TEST_CASE("a slip suggests the word that was meant, and a stranger suggests nothing") {
  const std::vector<std::string> words{"threshold", "thresholds", "suite", "HEAD"};
  CHECK(nearest("treshold", words) == "threshold");
  CHECK(nearest("suiet", words) == "suite");
  CHECK(nearest("head", words) == "HEAD");
  CHECK_FALSE(nearest("banana", words));
  CHECK(suggest("banana", words, "see the manual") == "see the manual");
}

TEST_CASE("edit distance is symmetric, and one insertion costs one") {
  CHECK(rc::check([](const std::string& a, const std::string& b) {
    RC_ASSERT(edit_distance(a, b) == edit_distance(b, a));
    RC_ASSERT((edit_distance(a, b) == 0) == (a == b));
    RC_ASSERT(edit_distance(a + b, a + "x" + b) == 1U);
  }));
}

}  // namespace rlbench
