#include <catch2/catch_test_macros.hpp>

#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {

TEST_CASE("every kind in the table can be named in rlbench.toml, and opened") {
  for (const auto* kind : kinds) {
    auto text = "[[suite]]\nname = 'a'\nrun = 'b'\nkind = '" + std::string(kind->name) + "'\n";
    text += kind == &mujoco_kind ? "models = ['c']" : "";
    text += kind == &gymnasium_kind ? "envs = ['c:ALE/*']" : "";
    const auto config = config::parse_config(text, "", kind_keys());
    CHECK(&kind_of(config.suites.at(0)) == kind);
    CHECK(kind->open != nullptr);
  }
}

TEST_CASE("each of a gymnasium suite's envs needs a module and a pattern") {
  for (const std::string envs :
       {"[]", "'a:*'", "[1]", "['CartPole-v1']", "['a:']", "['a/b.py:*']"}) {
    CAPTURE(envs);
    CHECK_THROWS_AS(
        config::parse_config("[[suite]]\nname = 'a'\nkind = 'gymnasium'\nenvs = " + envs, "",
                             kind_keys()),
        Error);
  }
}

TEST_CASE("a program takes its shell's place only when nothing follows it") {
  const auto replaces_shell = [](const std::string& script) {
    return BuildContext{}.shell_command(script).arguments.back() == "exec " + script;
  };
  for (const char* script :
       {"./work", R"("$RLBENCH_BUILD_DIR/work" 'a;b' 2>&1)", "./work # it's all\n"}) {
    CAPTURE(script);
    CHECK(replaces_shell(script));
  }
  for (const char* script : {"", "work", "A=/b ./work", "./a; ./b", "./a | ./b", "(./a)",
                             ">/tmp/a ./b", "./a # it's\n./b", "./a $(./b)"}) {
    CAPTURE(script);
    CHECK_FALSE(replaces_shell(script));
  }
}

}  // namespace rlbench::suite
