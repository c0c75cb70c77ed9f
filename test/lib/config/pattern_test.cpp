#include "lib/config/pattern.hpp"

#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/error/error.hpp"

namespace rlbench::config {

TEST_CASE("a pattern has ECMAScript's syntax, and sees all of a long name") {
  CHECK(Pattern(R"(^(?!envs)\w+::t.*?\d{2}$)", "-k").found_in("replay::test_10"));
  CHECK_FALSE(Pattern("^(?!envs)", "-k").found_in("envs::a\nb"));
  CHECK(Pattern("a.*z", "-k").found_in(std::string(100'000, 'a') + 'z'));
}

TEST_CASE("a pattern that would run for ever or nest too deep is refused") {
  CHECK_THROWS_WITH(Pattern(R"((\w+_?)+slow$)", "-k").found_in(std::string(60, 'a') + "_slow!"),
                    Catch::Matchers::ContainsSubstring("takes too long"));
  CHECK_THROWS_AS(Pattern(std::string(50'000, '(') + 'a' + std::string(50'000, ')'), "-k"), Error);
}

TEST_CASE("a pattern rules a prefix out only if it matches no name that has the prefix") {
  CHECK_FALSE(Pattern("^small::", "-k").may_match_under("big::"));
  CHECK_FALSE(Pattern("^small::.*", "-k").may_match_under("smaller::"));
  CHECK(rc::check([] {
    const auto text_of = [](const std::vector<std::string>& pieces) {
      std::string text;
      for (const auto& piece : *rc::gen::resize(
               4, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))) {
        text += piece;
      }
      return text;
    };
    const Pattern pattern(
        '^' + text_of({"a", "b", "a?", "b*", "a{0}", ".", "|", "(a|b)", "[ab]", "\\w", "$"}), "-k");
    const auto prefix = text_of({"a", "b"});
    RC_ASSERT(pattern.may_match_under(prefix) || !pattern.found_in(prefix + text_of({"a", "b"})));
  }));
}

}  // namespace rlbench::config
