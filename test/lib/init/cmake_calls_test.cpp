#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>

#include "lib/init/cmake_calls.hpp"

namespace rlbench::init {

TEST_CASE("calls are read past comments, quotes, brackets and Windows' marks") {
  const std::vector<CmakeCall> expected{
      {.name = "project", .arguments = {"a"}},
      {.name = "if", .arguments = {"A", "OR", "B"}},
      {.name = "add_executable", .arguments = {"b", "c) \"#d", "${e}"}}};
  CHECK(cmake_calls("\xEF\xBB\xBFPROJECT (a)\r\n# project(no)\n#[[\nproject(no)\n]]if((A) OR B)\n"
                    "add_executable(b # (\n \"c) \\\"#d\" ${e})\nunfinished(") == expected);
}

TEST_CASE("any text can be read, and a call before it is not lost") {
  const bool holds = rc::check([] {
    const auto rest =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a ()\"\\#[]\n")));
    const auto calls = cmake_calls("first(one)" + rest);
    RC_ASSERT(!calls.empty());
    RC_ASSERT(calls.front().arguments == std::vector<std::string>{"one"});
  });
  CHECK(holds);
}

}  // namespace rlbench::init
