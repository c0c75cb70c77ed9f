#include <sys/stat.h>

#include <catch2/catch_test_macros.hpp>

#include "test/sandbox/sandbox.hpp"

namespace rlbench::builds {
namespace {

struct Sharing : Sandbox {
  Sharing() { shell("mkdir data && touch data/kept && save && echo big > data/input"); }

  Build built(const std::string& command = "") {
    return builds::build(cache, snapshot("HEAD"),
                         {.command = command, .work_tree = root(), .shared = {"data"}}, "base",
                         progress);
  }
  static ino_t inode_in(const Build& side) {
    struct stat status{};
    REQUIRE(::stat((side.checkout() / "data/input").c_str(), &status) == 0);
    return status.st_ino;
  }
};

}  // namespace

TEST_CASE_METHOD(Sharing, "a side changes neither the user's shared files nor the other side's") {
  shell("mkdir ../disk && echo far > ../disk/file && ln -s ../../disk data/link");
  {
    const auto base = built();
    const auto head = built();
    shell("echo changed | tee data/input data/link/file; touch data/new", head.checkout());
    CHECK(output("cat data/input data/link/file; ls data", base.checkout()) ==
          "big\nfar\ninput\nkept\nlink\n");
    shell("rm -r data/input data/link/*", base.checkout());
  }
  const auto first = built();
  const auto second = built();
  for (const auto& folder : {root(), first.checkout(), second.checkout()}) {
    CHECK(output("cat data/input data/link/file", folder) == "big\nfar\n");
  }
}

TEST_CASE_METHOD(Sharing, "a shared file is copied again only after it has changed") {
  const auto first = inode_in(built("cat data/input"));
  shell(
      "touch other && git add other && git -c user.name=a -c user.email=a@b.invalid commit -qm a");
  CHECK(inode_in(built("cat data/input")) == first);
  shell("cp -p data/input ../old; sleep 0.02; echo BIG > data/input; touch -r ../old data/input");
  CHECK(files::read(built("cat data/input").checkout() / "data/input") == "BIG\n");
  CHECK(progress.outcome == "cached");
}

TEST_CASE_METHOD(Sharing, "a shared link into the work tree leads to the revision's own file") {
  shell(
      "ln -s ../a.txt data/near; ln -s \"$PWD/a.txt\" data/far; ln -s . data/loop; echo two > "
      "a.txt");
  const auto side = built();
  CHECK(output("cat data/near data/far data/loop/input", side.checkout()) == "one\none\nbig\n");
}

TEST_CASE_METHOD(Sharing, "what a build makes of a shared file stays with that build") {
  std::ignore = built("echo converted > data/input");
  CHECK(files::read(built("echo converted > data/input").checkout() / "data/input") ==
        "converted\n");
  CHECK(progress.outcome == "cached");
  CHECK(files::read(built().checkout() / "data/input") == "big\n");
  cache.clear(true);
  CHECK(files::read(root() / "data/input") == "big\n");
}

}  // namespace rlbench::builds
