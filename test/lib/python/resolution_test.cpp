#include "lib/python/resolution.hpp"

#include <catch2/catch_test_macros.hpp>

#include "lib/model/packages.hpp"

namespace rlbench::python {

TEST_CASE("a resolution leaves out what the user has, and builds what the checkout holds") {
  const auto resolution = read_pylock(
      R"(packages = [{name = "torch", version = "2.1"}, {name = "six", version = "1.16"},
                     {name = "fast", version = "1", vcs = {commit-id = "0123456789abc"}},
                     {name = "calc", directory = {path = "../src/libs/calc"}}])",
      "/work/temporary", "/work/src",
      {.packages = {{"torch", "2.1+cpu"}, {"six", "1.15"}, {"fast", "1"}}});
  CHECK(resolution.versions.at("fast") == "1 (0123456789)");
  CHECK(resolution.projects.at("calc") == "/work/src/libs/calc");
  CHECK_FALSE(resolution.missing.contains("torch"));
  CHECK(resolution.missing.contains("six"));
  CHECK(resolution.missing.contains("fast"));
}

TEST_CASE("pip's variables override its files, as its section for install does the global one") {
  CHECK(uv_variables_for(":env:.index-url='a'\nglobal.index-url='b'\ndownload.proxy='c'\n"
                         "global.find-links='d'\ninstall.find-links='\\ne\\nf'\n") ==
        process::Environment{{"UV_INDEX_URL", "a"}, {"UV_FIND_LINKS", "e,f"}});
}

TEST_CASE("a package is named when its version changes, or only its declaration") {
  const std::map<std::string, std::string> own{{"dropped", "1"}, {"unused", "1"}};
  const auto changes = model::changes_between(
      {.base = {.resolved = {{"bumped", "1"}, {"dropped", "1"}, {"same", "1"}, {"widened", "1"}},
                .own = own,
                .bounds = {{"widened", "<2"}, {"unused", "<2"}}},
       .head = {.resolved = {{"bumped", "2"}, {"same", "1"}, {"widened", "1"}},
                .own = own,
                .bounds = {{"widened", "<3"}}}});
  CHECK(changes ==
        std::vector<model::PackageChange>{
            {.name = "bumped",
             .version = {.base = "1", .head = "2"},
             .declared = {.base = "any", .head = "any"}},
            {.name = "dropped", .version = {.base = "1", .head = "1"}, .declared = {.base = "any"}},
            {.name = "widened",
             .version = {.base = "1", .head = "1"},
             .declared = {.base = "<2", .head = "<3"}}});
}

}  // namespace rlbench::python
