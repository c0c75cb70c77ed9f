#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>

#include "lib/process/run.hpp"
#include "lib/text/shell.hpp"

namespace rlbench::text {
namespace {

using Commands = std::vector<std::vector<std::string>>;

Commands values_in(std::string_view script) {
  Commands commands;
  for (const auto& words : shell_commands(script)) {
    auto& values = commands.emplace_back();
    for (const auto& word : words) {
      values.push_back(word.value);
    }
  }
  return commands;
}

}  // namespace

TEST_CASE("a script is split into commands and words") {
  CHECK(values_in("(cd a && b 'c d') | e;\n\nf \\\n g") ==
        Commands{{"cd", "a"}, {"b", "c d"}, {"e"}, {"f", "g"}});
  CHECK(values_in(R"(a"b;'"\ c '' d#e 2>&1 # f's)") == Commands{{"ab;' c", "", "d#e", "2>&1"}});
  CHECK(values_in(" # nothing\n").empty());
}

TEST_CASE("a quoted word is read back as it was, by the lexer and by sh") {
  CHECK(rc::check([] {
    const auto word =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a '\"\\\n;&|()$`#*~=>")));
    const auto script = "printf %s " + shell_word(word);
    const Commands expected{{"printf", "%s", word}};
    RC_ASSERT(values_in(script) == expected);
    const auto printed = process::capture({.arguments = {"sh", "-c", script}}).output;
    RC_ASSERT(printed == word);
  }));
}

TEST_CASE("the words of any text lie within it, in order, and none is empty") {
  CHECK(rc::check([] {
    const auto script =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a '\"\\\n;&(#>")));
    const char* next = script.data();
    for (const auto& words : shell_commands(script)) {
      for (const auto& word : words) {
        RC_ASSERT(word.written.data() >= next && !word.written.empty());
        next = word.written.data() + word.written.size();
      }
    }
    RC_ASSERT(next <= script.data() + script.size());
  }));
}

}  // namespace rlbench::text
