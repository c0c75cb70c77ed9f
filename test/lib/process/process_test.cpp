#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <vector>

#include "lib/process/interrupt.hpp"
#include "lib/process/run.hpp"
#include "lib/process/secrets.hpp"
#include "lib/process/tasks.hpp"
#include "lib/process/tree.hpp"

namespace rlbench::process {
namespace {

using Catch::Matchers::ContainsSubstring;

Command shell(const std::string& script) { return {.arguments = {"sh", "-c", script}}; }

template <typename Condition>
bool eventually(Condition holds) {
  const auto deadline = after(20);
  while (!holds() && Clock::now() < deadline) {
    wait_for({}, after(0.005));
  }
  return holds();
}

long count_in_state(const Tree& tree, char state) {
  return std::ranges::count(tasks_under(tree.id()), state, &Task::state);
}

}  // namespace

TEST_CASE("a command gets its input and gives back both streams and its status") {
  const std::string input(1 << 20, 'x');
  const auto result = capture(shell("cat; echo oops >&2; exit 3"), input);
  CHECK(result.output.size() == input.size());
  CHECK(result.errors == "oops\n");
  CHECK(result.exit.describe() == "exited with status 3");
}

TEST_CASE("death by a signal is named, directly or behind a shell") {
  CHECK(capture(shell("kill -SEGV $$")).exit.describe() == "was killed by SIGSEGV");
  CHECK_THAT(capture(shell("sh -c 'kill -KILL $$'; exit $?")).exit.describe(),
             ContainsSubstring("memory"));
}

TEST_CASE("a program or a folder that is missing is an error") {
  CHECK_THROWS_WITH(capture({.arguments = {"no-such-program"}}), ContainsSubstring("not on PATH"));
  CHECK_THROWS_WITH(capture({.arguments = {"true"}, .directory = "/no/such/folder"}),
                    ContainsSubstring("No such file"));
}

TEST_CASE("freezing stops grandchildren, and thawing wakes them") {
  const Tree tree(shell("sh -c 'sleep 100 & wait' & wait"), {});
  REQUIRE(eventually([&] { return count_in_state(tree, 'S') == 3; }));
  tree.set_frozen(true);
  CHECK(eventually([&] { return count_in_state(tree, 'T') == 3; }));
  tree.set_frozen(false);
  CHECK(eventually([&] { return count_in_state(tree, 'S') == 3; }));
}

TEST_CASE("ending a tree ends its frozen members and its daemons, and no other tree") {
  const Tree other(shell("(setsid sleep 100 &); exec sleep 100"), {});
  Tree tree(shell("(setsid sleep 100 &); sleep 100 & wait"), {});
  REQUIRE(eventually(
      [&] { return count_in_state(tree, 'S') == 3 && count_in_state(other, 'S') == 2; }));
  const auto tasks = tasks_under(tree.id());
  tree.set_frozen(true);
  tree.end();
  for (const auto& task : tasks) {
    CHECK(::kill(task.process, 0) != 0);
  }
  CHECK(tasks_under(other.id()).size() >= 2);
}

TEST_CASE("a daemon that holds the output open does not hold up its command") {
  CHECK(capture(shell("setsid sleep 1000 & echo started")).output == "started\n");
  CHECK(children_of(::getpid()).empty());
}

TEST_CASE("one child's peak memory is not carried over to the next") {
  // More than this program's own peak, which is high under the sanitizers.
  constexpr std::int64_t large = 256 << 20;
  CHECK(capture(shell("dd if=/dev/zero of=/dev/null bs=256M count=1")).exit.peak_bytes >= large);
  CHECK(capture(shell("true")).exit.peak_bytes < large);
}

TEST_CASE("credentials are dropped from an environment, and look-alikes kept") {
  const auto kept = without_secrets({{"GITHUB_TOKEN", "x"},
                                     {"ACTIONS_ID_TOKEN_REQUEST_TOKEN", "x"},
                                     {"INPUT_GITHUB-TOKEN", "x"},
                                     {"AWS_SECRET_ACCESS_KEY", "x"},
                                     {"npm_token", "x"},
                                     {"MAX_TOKENS", "2k"},
                                     {"EOS_TOKEN_ID", "2"},
                                     {"TOKENIZERS_PARALLELISM", "false"},
                                     {"PATH", "/bin"}});
  CHECK(kept == Environment{{"EOS_TOKEN_ID", "2"},
                            {"MAX_TOKENS", "2k"},
                            {"PATH", "/bin"},
                            {"TOKENIZERS_PARALLELISM", "false"}});
}

TEST_CASE("a long wait is interrupted for the function that shows progress") {
  int calls = 0;
  const WhileWaiting counting([&] { ++calls; });
  wait_for({}, after(1.3));
  CHECK(calls > 0);
}

}  // namespace rlbench::process
