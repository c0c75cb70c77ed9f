#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <regex>

#include "lib/suite/kinds/google_listing.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::suite {

using Names = std::vector<std::string>;

TEST_CASE("a name's filter selects that name and no other") {
  const bool holds = rc::check([] {
    const auto text = rc::gen::container<std::string>(
        rc::gen::elementOf(std::string(R"(ab.[]\(){}*+?|^$-/<>, :)")));
    const auto name = *text;
    const auto other = *rc::gen::distinctFrom(text, name);
    const std::regex filter(filter_for(name), std::regex::extended);
    RC_ASSERT(std::regex_search(name, filter));
    RC_ASSERT(!std::regex_search(other, filter));
    RC_ASSERT(!std::regex_search(name + "/8", filter));
  });
  CHECK(holds);
}

TEST_CASE("prints around a listing are not taken for names") {
  const auto between = [](const std::string& before, const std::string& after) {
    const auto listing = before + "BM_a\nBM_b\n" + after;
    return names_in(listing, before + after, listing);
  };
  for (const std::string before : {"", "hello\n", "\n", "Loading... ", "BM_a\n", "one\ntwo"}) {
    for (const std::string after : {"", "BM done\n", "BM_b\nbye", "\n"}) {
      INFO(before << '|' << after);
      CHECK(between(before, after) == Names{"BM_a", "BM_b"});
    }
  }
}

TEST_CASE("prints that change from run to run are not taken for names") {
  CHECK(names_in("pid 1\nBM_a\ntook 4\n", "pid 2\ntook 5\n", "pid 3\nBM_a\ntook 6\n") ==
        Names{"BM_a"});
}

TEST_CASE("a name that cannot be told from a print is not dropped in silence") {
  CHECK_THROWS_AS(names_in("pid 1: BM_a\nBM_b\n", "pid 2: ", "pid 3: BM_a\nBM_b\n"), Failure);
}

}  // namespace rlbench::suite
