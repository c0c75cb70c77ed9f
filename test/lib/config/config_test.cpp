#include <fmt/format.h>
#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/config/config.hpp"
#include "lib/error/error.hpp"

namespace rlbench::config {
namespace {

constexpr std::string_view example = R"(threshold = "2.5%"
memory_threshold = 20
environment = "all.yml"
cuda_environment = "cuda.yml"

[thresholds]
"zeta::" = 30
"::test" = 10

[aliases]
"old" = "new"

[[suite]]
name = "a"
kind = "command"
run = "./a"

[[suite]]
name = "b"
kind = "native"
build = "make"
run = "./b"
environment = "b.yml"
)";

Config parsed(std::string_view text, const std::string& source) {
  return parse_config(text, source, {{"native", {}}, {"command", {}}});
}

/// Returns the message and the hint with which `text` is refused.
std::string complaint(std::string_view text) {
  try {
    static_cast<void>(parsed(text, "rlbench.toml"));
  } catch (const Error& error) {
    return fmt::format("{} / {}", error.what(), error.hint());
  }
  return "none";
}

}  // namespace

TEST_CASE("every key is read, and the first pattern in the file wins") {
  const auto config = parsed(example, "rlbench.toml");
  CHECK(config.policy.threshold_for("zeta::test") == 30);
  CHECK(config.policy.threshold_for("alpha::test") == 10);
  CHECK(config.policy.threshold_for("other") == 2.5);
  CHECK(config.policy.memory.threshold_pct == 20);
  CHECK(config.policy.aliases.at("old") == "new");
  REQUIRE(config.suites.size() == 2);
  CHECK(config.suites[0].environment == "all.yml");
  CHECK(config.suites[1].environment == "b.yml");
  CHECK(config.suites[0].cuda_environment == "cuda.yml");
  CHECK_FALSE(config.suites[1].cuda_environment);
  CHECK(config.suites[1].kind == "native");
  CHECK(config.suites[1].build == "make");
}

TEST_CASE("a file saved on Windows reads the same, and its scripts get plain line breaks") {
  const auto config = parsed(
      "\xEF\xBB\xBF[[suite]]\r\nname='a'\r\nkind='command'\r\nrun='''\r\ncd x\r\n./a\r\n'''\r\n",
      "f");
  CHECK(config.suites.at(0).run == "cd x\n./a\n");
}

TEST_CASE("a mistake names its line, its cause and the next step") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"\ntreshold = 5", "rlbench.toml:2: unknown key 'treshold' / did you mean 'threshold'?"},
      {"[[suite]]\nname='a'\nkind='comand'\nrun='x'", "did you mean 'command'?"},
      {"[[suite]]\nname='a'\nkind='command'", "has no 'run'"},
      {"[[suite]]\nthreshold=3", "go above the first [[suite]]"},
      {"[suite]\nname='a'", "double brackets"},
      {"threshold = 5%", "goes in quotes"},
      {"threshold = -5", "not a percentage above 0"},
      {"threshold = nan", "not a percentage above 0"},
      {"threshold = 150", "below 100"},
      {"threshold = true", "needs a number"},
      {"[thresholds]\n'*a' = 5", "rlbench.toml:2: '*a' is not a regular expression"},
      {"[[suite]]\nname='a'\nkind='command'\nrun='x'\n[[suite]]\nname='a'\nkind='native'\nrun='y'",
       "two suites are called 'a'"},
  }));
  CHECK_THAT(complaint(text), Catch::Matchers::ContainsSubstring(expected));
}

TEST_CASE("a damaged file is read or refused by name, never anything else") {
  CHECK(rc::check([](char letter) {
    std::string text(example);
    const auto place = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
    text.replace(place, *rc::gen::inRange<std::size_t>(0, 20), 1, letter);
    const auto result = complaint(text);
    RC_ASSERT(result == "none" || result.starts_with("rlbench.toml"));
  }));
}

TEST_CASE("a percentage reads the same with and without its sign") {
  CHECK(rc::check([] {
    const double value = *rc::gen::inRange(1, 100'000) / 1000.0;
    RC_ASSERT(parse_percent(fmt::format("{}", value), "") == value);
    RC_ASSERT(parse_percent(fmt::format("{}%", value), "") == value);
  }));
  for (const char* text : {"", "%", "5%%", "2,5", "5x", "inf", "0"}) {
    CHECK_THROWS_AS(parse_percent(text, ""), Error);
  }
}

TEST_CASE("a pasted fullname selects itself despite its brackets") {
  CHECK(Pattern("envs::test[a]", "").found_in("envs::test[a]"));
  CHECK(Pattern("envs::test[walker-a]", "").found_in("envs::test[walker-a]"));
  CHECK_FALSE(Pattern("envs::test[a]", "").found_in("envs::test[b]"));
}

}  // namespace rlbench::config
