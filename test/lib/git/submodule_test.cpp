#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <tuple>

#include "lib/git/submodule.hpp"
#include "test/sandbox/sandbox.hpp"

namespace rlbench::git {

using Catch::Matchers::ContainsSubstring;

namespace {

constexpr const char* all_files = "a.txt=one\nthird/lib/inner/i=i\nthird/lib/l=l\n";

/// third/lib, which has a submodule of its own.
void add_submodules(const Sandbox& box) {
  box.shell(
      "git init ../inner && (cd ../inner && echo i > i && save) && git init ../lib && "
      "(cd ../lib && echo l > l && git submodule add ../inner && save) && "
      "git submodule add ../lib third/lib && git submodule update --init --recursive && save");
}

}  // namespace

TEST_CASE("nested submodules are included, with their uncommitted edits") {
  Sandbox box;
  add_submodules(box);
  const auto head = box.snapshot("HEAD");
  CHECK(box.listing(head) == all_files);
  CHECK(box.snapshot().id() == head.id());
  CHECK_FALSE(box.snapshot().dirty());
  box.shell("echo edited > third/lib/inner/i");
  const auto edited = box.snapshot();
  CHECK(edited.dirty());
  CHECK(edited.id() != head.id());
  CHECK(edited.read("third/lib/inner/i") == "edited\n");
  CHECK(head.read("third/lib/inner/i") == "i\n");
}

TEST_CASE("a submodule that has since moved on, moved or gone needs no server") {
  Sandbox box;
  add_submodules(box);
  box.shell(GENERATE("(cd third/lib && echo newer > l && save)", "git mv third/lib moved",
                     "git rm third/lib"));
  box.shell("git commit -am change && rm -rf ../lib ../inner");
  CHECK(box.listing(box.snapshot("HEAD~1")) == all_files);
}

TEST_CASE("an uninitialised submodule is fetched into the cache, once") {
  Sandbox box;
  add_submodules(box);
  box.shell("git clone \"$PWD\" ../clone && cd ../lib && echo newer > l && save");
  // The old protocol refuses a hash that no branch points at.
  box.shell(GENERATE("true", "git -C ../clone config protocol.version 0"));
  const auto before = box.output("find . | sort", "../clone");
  CHECK(box.listing(box.snapshot("HEAD", "../clone")) == all_files);
  box.shell("rm -rf ../lib ../inner");
  CHECK(box.listing(box.snapshot("", "../clone")) == all_files);
  CHECK(box.output("find . | sort", "../clone") == before);
}

TEST_CASE("a submodule that cannot be fetched is named, and its credentials are not") {
  Sandbox box;
  add_submodules(box);
  box.shell(
      "git clone \"$PWD\" ../clone && "
      "git -C ../clone config submodule.third/lib.url file://me:hunter2@/absent/lib");
  CHECK_THAT(complaint_of([&] { std::ignore = box.snapshot("HEAD", "../clone"); }),
             ContainsSubstring("submodule 'third/lib'") && !ContainsSubstring("hunter2"));
}

TEST_CASE("a relative submodule URL starts at the parent's") {
  CHECK(resolve_url("https://example.invalid/a/b.git/", "../c") == "https://example.invalid/a/c");
  CHECK(resolve_url("git@example.invalid:a/b", "../../c/d") == "git@example.invalid:c/d");
  CHECK(resolve_url("/a/b", "./c") == "/a/b/c");
  CHECK(resolve_url("/a/b", "/c") == "/c");
}

}  // namespace rlbench::git
