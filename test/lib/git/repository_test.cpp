#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <tuple>

#include "test/sandbox/sandbox.hpp"

namespace rlbench::git {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("branches, tags, hashes and expressions resolve from any subdirectory") {
  const Sandbox box;
  box.shell("git tag -am note v1 && git branch old && git update-ref refs/heads/-dash HEAD");
  const auto first = box.repository().resolve("HEAD").commit;
  box.shell(
      "mkdir -p deep/er && echo two > old && GIT_AUTHOR_DATE=2020-01-02T03:04:05+01:00 && "
      "export GIT_AUTHOR_DATE && save");
  const auto repository = box.repository("deep/er");
  CHECK(fs::equivalent(repository.root(), box.root()));
  for (const auto& name :
       std::vector<std::string>{"v1", "old", "HEAD~1", "-dash", first.substr(0, 8)}) {
    CHECK(repository.resolve(name).commit == first);
  }
  CHECK(repository.resolve("old").branch == "old");
  CHECK(repository.resolve("v1").branch.empty());
  CHECK(repository.resolve("HEAD").branch == "main");
  CHECK(repository.resolve(":/change").author_time == "2020-01-02T03:04:05+01:00");
}

TEST_CASE("the work tree has no branch when detached, and no commit before the first") {
  Sandbox box;
  box.shell("git checkout --detach && git init ../new && echo x > ../new/x");
  CHECK(box.repository().work_tree().branch.empty());
  CHECK(box.repository().work_tree().commit.size() == 40);
  CHECK(box.repository("../new").work_tree().commit.empty());
  CHECK(box.listing(box.snapshot("", "../new")) == "x=x\n");
  CHECK_THAT(complaint_of([&] { std::ignore = box.repository("../new").resolve("HEAD"); }),
             ContainsSubstring("no commits yet"));
}

TEST_CASE("a wrong revision names itself and what is wrong with it") {
  const Sandbox box;
  const auto about = [&](const char* name) {
    return complaint_of([&] { std::ignore = box.repository().resolve(name); });
  };
  CHECK_THAT(about("mian~2"), ContainsSubstring("'mian~2'") && ContainsSubstring("mean 'main~2'?"));
  CHECK_THAT(about("HEAD~9"), ContainsSubstring("not in the history of 'HEAD'"));
  CHECK_THAT(about("HEAD:a.txt"), ContainsSubstring("not a commit"));
  for (const char* name : {"--all", "", "^HEAD", "HEAD..main"}) {
    CHECK_THAT(about(name), ContainsSubstring("revision '" + std::string(name) + "'"));
  }
}

TEST_CASE("a name that is a branch and a tag of another commit is ambiguous") {
  const Sandbox box;
  box.shell("git branch rel && git commit --allow-empty -m next && git tag rel");
  CHECK_THAT(complaint_of([&] { std::ignore = box.repository().resolve("rel~0"); }),
             ContainsSubstring("ambiguous") && ContainsSubstring("'heads/rel~0'"));
  CHECK(box.repository().resolve("tags/rel").commit == box.repository().resolve("HEAD").commit);
}

TEST_CASE("the command given for what a shallow clone lacks does fetch it") {
  const Sandbox box;
  const auto first = box.repository().resolve("HEAD").commit;
  box.shell(
      "git tag v1 && git checkout -b topic && echo t > t && save && git checkout main && "
      "echo two > a.txt && save && git clone --depth=1 \"file://$PWD\" ../shallow");
  const auto clone = box.repository("../shallow");
  const auto name = GENERATE(as<std::string>(), "origin/topic", "topic", "v1", "HEAD~1",
                             "origin/topic~1", "whole hash", "short hash");
  const auto wanted =
      name.ends_with("hash") ? first.substr(0, name == "whole hash" ? 40 : 9) : name;
  const auto error = error_of([&] { std::ignore = clone.resolve(wanted); });
  CHECK_THAT(error.what(), ContainsSubstring("not in this shallow clone"));
  box.shell(error.hint(), "../shallow");
  CHECK(clone.resolve(wanted).commit.size() == 40);
}

TEST_CASE("a merge base is found, or fetched by the command given, or said not to exist") {
  const Sandbox box;
  const auto first = box.repository().resolve("HEAD").commit;
  box.shell(
      "git checkout -b topic && echo t > t && save && git checkout --orphan apart && save && "
      "git checkout main && echo two > a.txt && save && "
      "git clone --depth=1 --no-single-branch \"file://$PWD\" ../shallow");
  const auto clone = box.repository("../shallow");
  const auto base_with = [&](const char* name) {
    return clone.merge_base(clone.resolve(name), clone.work_tree()).commit;
  };
  box.shell(error_of([&] { base_with("origin/topic"); }).hint(), "../shallow");
  CHECK(base_with("origin/topic") == first);
  CHECK_THAT(complaint_of([&] { base_with("origin/apart"); }),
             ContainsSubstring("no common ancestor"));
}

TEST_CASE("a folder that git cannot use gets the next step") {
  const Sandbox box;
  box.shell("mkdir ../plain");
  const auto about = [&](const char* where) {
    return complaint_of([&] { std::ignore = box.repository(where); });
  };
  CHECK_THAT(about("../plain"), ContainsSubstring("is not in a git repository"));
  CHECK_THAT(about(".git"), ContainsSubstring("not in a work tree"));
  const ScopedVariable foreign("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
  CHECK_THAT(about("."), ContainsSubstring("git config --global --add safe.directory"));
}

}  // namespace rlbench::git
