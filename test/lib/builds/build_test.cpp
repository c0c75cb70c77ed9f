#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <tuple>

#include "lib/builds/build.hpp"

#include "test/sandbox/sandbox.hpp"

namespace rlbench::builds {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr const char* copy_command = R"(cp a.txt "$RLBENCH_BUILD_DIR/out")";

}  // namespace

TEST_CASE("a build is reused until its files, command, flags or compiler change") {
  Sandbox box;
  box.shell("mkdir ../bin && echo old > ../bin/cc && chmod +x ../bin/cc");
  const ScopedVariable path("PATH", (box.top() / "bin:").string() + process::variable("PATH"));
  const auto first = box.build(copy_command).directory();
  CHECK(files::read(first / "out") == "one\n");
  box.shell("git commit --allow-empty -m again");
  CHECK(box.build(copy_command).directory() == first);
  CHECK(box.progress.outcome == "cached");

  const auto check_new = [&](const Build& other) {
    CHECK(box.progress.outcome == "done");
    CHECK(other.directory().string().size() == first.string().size());
  };
  check_new(box.build(""));
  box.shell("echo two > a.txt");
  check_new(box.build(copy_command));
  box.shell("echo newer > ../bin/cc");
  check_new(box.build(copy_command));
  const ScopedVariable flags("CXXFLAGS", "-O1");
  check_new(box.build(copy_command));
}

TEST_CASE("a build sees no secret, and a repository of its own") {
  Sandbox box;
  box.cache = cache::Cache(box.root() / "cache", 0);
  const ScopedVariable token("GITHUB_TOKEN", "hunter2");
  const ScopedVariable git("GIT_DIR", (box.root() / ".git").string());
  const auto built = box.build("test $(git rev-parse --git-dir) = .git; test -z \"$GITHUB_TOKEN\"");
  CHECK_FALSE(built.environment().contains("GITHUB_TOKEN"));
  CHECK(built.environment().at("RLBENCH_CACHE_DIR") == box.cache.root().string());
}

TEST_CASE("a damaged build is made again") {
  Sandbox box;
  const auto folder = box.build(copy_command).directory();
  box.shell(GENERATE("rm out", ": > out", "chmod +x out", "echo two > ../src/a.txt", "rm -r ../src",
                     "touch -r out ../t && echo two > out && touch -r ../t out",
                     "truncate -s 40 ../.rlbench-complete", "rm ../.rlbench-complete"),
            folder);
  const auto again = box.build(copy_command);
  CHECK(box.progress.outcome != "cached");
  CHECK(files::read(again.directory() / "out") == "one\n");
  CHECK(files::read(again.checkout() / "a.txt") == "one\n");
}

TEST_CASE("a build is reused as it was built, without the files that a run added") {
  Sandbox box;
  const auto folder = box.build(copy_command).directory();
  box.shell("touch -d @1000000000 out && touch extra && mkdir -p ../src/left/over", folder);
  const auto again = box.build(copy_command);
  CHECK(box.progress.outcome == "cached");
  CHECK_FALSE(fs::exists(again.directory() / "extra"));
  CHECK_FALSE(fs::exists(again.checkout() / "left"));
}

TEST_CASE("the variables that a build names, and git's filters, are a part of its key") {
  Sandbox box;
  const auto outcome_with = [&](const char* name, const char* value) {
    const ScopedVariable variable(name, value);
    box.build("echo ${SIZE:-1} $KIND");
    return box.progress.outcome;
  };
  CHECK(outcome_with("SIZE", "1") == "done");
  CHECK(outcome_with("SIZE", "2") == "done");
  CHECK(outcome_with("KIND", "a") == "done");
  CHECK(outcome_with("KIN", "a") == "done");
  CHECK(outcome_with("KIN", "b") == "cached");
  box.shell("git config filter.store.smudge cat");
  CHECK(outcome_with("KIN", "b") == "done");
}

TEST_CASE("a build stops at the first command that fails, in a pipeline too") {
  Sandbox box;
  CHECK_THROWS_AS(box.build(GENERATE("false\ntrue", "false | cat")), Error);
}

TEST_CASE("git answers for the revision, also in a build that is reused") {
  Sandbox box;
  box.shell("git tag -a v1 -m first");
  CHECK(box.output("cat made", box.build("git describe > made").checkout()) == "v1\n");
  box.shell("git commit --allow-empty -m again && git tag -a v2 -m second");
  const auto built = box.build("git describe > made");
  CHECK(box.progress.outcome == "cached");
  CHECK(box.output("git describe --dirty && git ls-files", built.checkout()) == "v2\na.txt\n");
}

TEST_CASE("a link into the work tree leads to the revision's own file") {
  Sandbox box;
  box.shell("ln -s \"$PWD/a.txt\" link && save && echo two > a.txt");
  const auto built = build(box.cache, box.snapshot("HEAD"), {}, "base", box.progress);
  CHECK(files::read(built.checkout() / "link") == "one\n");
}

TEST_CASE("align reaches a compiler that the build calls by its name") {
  Sandbox box;
  box.shell(
      R"(mkdir ../bin && printf '#!/bin/sh\necho "$@"' > ../bin/g++-99 && chmod +x ../bin/*)");
  const ScopedVariable path("PATH", (box.top() / "bin:").string() + process::variable("PATH"));
  const auto built = build(box.cache, box.snapshot(),
                           {.command = "g++-99 a.c > flags", .align = true}, "head", box.progress);
  CHECK(files::read(built.checkout() / "flags") == "-falign-functions=64 -falign-loops=64 a.c\n");
}

TEST_CASE("a build that is in use is not shared with another run") {
  Sandbox box;
  const auto used = box.build(copy_command);
  box.shell("echo mine > out", used.directory());
  CHECK(files::read(box.build(copy_command).directory() / "out") == "one\n");
  CHECK(files::read(used.directory() / "out") == "mine\n");
}

TEST_CASE("a failed build shows the end of its log, keeps the rest, and never counts") {
  Sandbox box;
  const auto fail = [&] { box.build(R"(seq 1000; printf '::stop::\033[31mred\n'; exit 3)"); };
  const auto error = error_of(fail);
  CHECK_THAT(error.what(), ContainsSubstring("exited with status 3") &&
                               ContainsSubstring("\n  | 1000\n  | \\::stop::red") &&
                               !ContainsSubstring("900"));
  box.cache.trim();
  CHECK(files::read(error.hint().substr(error.hint().find('/'))).starts_with("1\n2\n"));
  CHECK_THROWS_AS(fail(), Error);
}

TEST_CASE("a build that fills the disk says so and gives the space back") {
  Sandbox box;
  CHECK_THAT(complaint_of([&] { box.build("LC_ALL=C cat a.txt > /dev/full"); }),
             ContainsSubstring("ran out of disk space"));
  CHECK(fs::is_empty(box.cache.root() / cache::part::builds));
}

TEST_CASE("progress comes from the lines of ninja and make") {
  Sandbox box;
  box.build("echo '[1/4] Building'; echo '[9/2] nonsense'; echo '[1/0]'");
  CHECK(box.progress.last_done == 0.25);
  box.build("echo '[ 50%] Building'");
  CHECK(box.progress.last_done == 0.5);
}

TEST_CASE("ccache serves one revision from the build of another") {
  if (process::find_program("ccache", process::current_environment()).empty()) {
    SKIP("ccache is not on PATH");
  }
  Sandbox box;
  const std::string command = R"(source=$PWD/f.c && cd "$RLBENCH_BUILD_DIR" &&
      $CMAKE_C_COMPILER_LAUNCHER cc -g -c "$source" && ccache --print-stats > stats)";
  box.shell("echo 'int f(void) { return 1; }' > f.c");
  box.build(command);
  box.shell("echo two > a.txt");
  CHECK_THAT(files::read(box.build(command).directory() / "stats"),
             ContainsSubstring("\ncache_miss\t1\n"));
}

TEST_CASE("ccache does not serve one conda environment from the headers of another") {
  if (process::find_program("ccache", process::current_environment()).empty()) {
    SKIP("ccache is not on PATH");
  }
  Sandbox box;
  const files::TemporaryDirectory envs;
  const ScopedVariable folder("ENVS", envs.path().string());
  // Files this new would keep ccache from trusting its record of them.
  box.shell(R"(printf '#include <pin.h>\nint main(void) { return PIN; }\n' > f.c && cd "$ENVS" &&
      printf '#!/bin/sh\nexec cc -isystem "$CONDA_PREFIX" "$@"\n' > gcc && chmod +x gcc &&
      for pin in 3 4; do mkdir $pin && echo "#define PIN $pin" > $pin/pin.h; done &&
      touch -d yesterday */pin.h)");
  const std::string command = R"(ccache "$ENVS/gcc" -c f.c && cc f.o && ./a.out || echo $? > pin)";
  for (const std::string pin : {"3", "4"}) {
    const ScopedVariable prefix("CONDA_PREFIX", (envs.path() / pin).string());
    CHECK(files::read(box.build(command).checkout() / "pin") == pin + "\n");
  }
}

TEST_CASE("a build runs in its conda environment, which stays while the build is in use") {
  Sandbox box;
  const ScopedVariable path("PATH",
                            RLBENCH_TEST_DIR "/scripts/installer:" + process::variable("PATH"));
  const std::string command = R"(greet | grep -x hello && test "$HOOKED" = yes)";
  {
    const auto built = box.build(command, "hello");
    box.cache.clear(true);
    CHECK(fs::exists(fs::path(built.environment().at("CONDA_PREFIX")) / "bin/greet"));

    CHECK_THROWS_AS(box.build(command, "goodbye"), Error);
  }
  box.cache.clear(true);
  CHECK(fs::is_empty(box.cache.root() / cache::part::environments));
  CHECK_THAT(
      complaint_of([&] { box.build(command, "unsolvable"); }),
      ContainsSubstring("\n  | nothing provides it") && ContainsSubstring("hint: the whole log"));
}

}  // namespace rlbench::builds
