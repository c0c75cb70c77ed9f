#include <catch2/catch_test_macros.hpp>

#include "test/sandbox/sandbox.hpp"

namespace rlbench::git {
namespace {

using Paths = std::vector<std::string>;

/// The two sources are gone by the time that it is used.
Snapshot overlay(Sandbox& box, std::string_view own, std::string_view other, const Paths& paths) {
  return box.snapshot(own).overlaid(box.snapshot(other), paths, box.cache);
}

}  // namespace

TEST_CASE("an overlay has the other's files at its paths, and none of its own there") {
  Sandbox box;
  box.shell(
      "mkdir bench src && for f in bench/a bench/gone bench2 src/b_bench.c src/b.c 'x[1]' swap; "
      "do echo old > \"$f\"; done && save && rm bench/gone swap && mkdir swap && "
      "for f in bench/a bench/new bench2 src/b_bench.c src/b.c 'x[1]' swap/in; "
      "do echo new > \"$f\"; done");
  const Paths paths{"bench", "*_bench.c", "x[1]", "swap/in"};
  CHECK(box.listing(overlay(box, "HEAD", "", paths)) ==
        "a.txt=one\nbench/a=new\nbench/new=new\nbench2=old\nsrc/b.c=old\nsrc/b_bench.c=new\n"
        "swap/in=new\nx[1]=new\n");
  const auto reverse = overlay(box, "", "HEAD", paths);
  CHECK(reverse.read("bench/gone") == "old\n");
  CHECK_FALSE(reverse.read("bench/new").has_value());
  CHECK(reverse.dirty());
  CHECK(box.snapshot("HEAD").present({"ben", "bench", "bench/new", "*.c"}) ==
        Paths{"bench", "*.c"});
}

TEST_CASE("an overlay's id is that of any snapshot with the same files") {
  Sandbox box;
  box.shell("echo 1 > b && save && echo two > a.txt && save && echo 2 > b && save");
  CHECK(overlay(box, "HEAD~1", "HEAD~2", {"b"}).id() == box.snapshot("HEAD~1").id());
  CHECK(overlay(box, "HEAD", "HEAD~2", {"b"}).id() == box.snapshot("HEAD~1").id());
  CHECK(overlay(box, "HEAD~2", "HEAD", {"b"}).id() != box.snapshot("HEAD~2").id());
}

TEST_CASE("an overlay takes submodules, and parts of them, and changes no repository") {
  Sandbox box;
  box.shell(
      "git init ../lib && (cd ../lib && echo old | tee code > bench && save) && "
      "git submodule add ../lib && save && git submodule add ../lib suite && save && "
      "echo new | tee lib/code > lib/bench");
  const std::string state = "find . -type f -exec cksum {} + | sort";
  const auto before = box.output(state);
  CHECK(box.listing(overlay(box, "HEAD~1", "", {"lib/bench", "suite"})) ==
        "a.txt=one\nlib/bench=new\nlib/code=old\nsuite/bench=old\nsuite/code=old\n");
  CHECK(box.listing(overlay(box, "", "HEAD~1", {"suite"})) ==
        "a.txt=one\nlib/bench=new\nlib/code=new\n");
  CHECK(box.output(state) == before);
}

}  // namespace rlbench::git
