#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/formats/output_folder.hpp"
#include "lib/model/comparison.hpp"

namespace rlbench::formats {
namespace {

using Catch::Matchers::ContainsSubstring;

model::Run shard(int index, const std::string& fullname, const std::string& device = "cpu") {
  return {.name = "folder",
          .comparison = {.device = device,
                         .shard_index = index,
                         .shard_count = 2,
                         .all_fullnames = {"b", "a"},
                         .rows = {{.fullname = fullname}},
                         .warnings = {"shared", fullname}}};
}

}  // namespace

TEST_CASE("each device's shards become one run, in the order of the whole") {
  auto interrupted = shard(2, "b");
  interrupted.comparison.interrupted = true;
  const auto runs =
      merge_shards({shard(2, "b", "cuda"), interrupted, shard(1, "a"), shard(1, "a", "cuda")});
  REQUIRE(runs.size() == 2);
  CHECK(runs[1].name == "cuda");
  const auto& whole = runs[0].comparison;
  REQUIRE(whole.rows.size() == 2);
  CHECK(whole.rows[0].fullname == "b");
  CHECK(whole.shard_count == 1);
  CHECK(whole.interrupted);
  CHECK(whole.warnings == std::vector<std::string>{"shared", "a", "b"});
}

TEST_CASE("a changed function counts as not run only if no shard runs it") {
  using Functions = std::vector<model::ChangedCode>;
  auto first = shard(1, "a");
  auto second = shard(2, "b");
  second.comparison.not_run = Functions{{.name = "f"}, {.name = "g"}};
  CHECK(merge_shards({first, second}).at(0).comparison.not_run == second.comparison.not_run);
  first.comparison.not_run = Functions{{.name = "g"}, {.name = "h"}};
  CHECK(merge_shards({first, second}).at(0).comparison.not_run == Functions{{.name = "g"}});
}

TEST_CASE("shards that do not make one whole are refused") {
  const auto merged_with = [](auto change) {
    auto second = shard(2, "b");
    change(second.comparison);
    return merge_shards({shard(1, "a"), second});
  };
  CHECK_THROWS_WITH(merged_with([](auto& c) { c.device = "cuda"; }),
                    ContainsSubstring("2/2 on cpu is missing"));
  CHECK_THROWS_WITH(merged_with([](auto& c) { c.shard_index = 1; }),
                    ContainsSubstring("one too many"));
  CHECK_THROWS_WITH(merged_with([](auto& c) { c.shard_count = 3; }),
                    ContainsSubstring("number of shards"));
  CHECK_THROWS_WITH(merged_with([](auto& c) { c.sha.head = "other"; }),
                    ContainsSubstring("their commits"));
  CHECK_THROWS_WITH(merged_with([](auto& c) { c.fail_on.never = true; }),
                    ContainsSubstring("--fail-on"));
  CHECK_THROWS_WITH(merged_with([](auto& c) { c.all_fullnames = {"b"}; }),
                    ContainsSubstring("their list"));
  CHECK_THROWS_WITH(merged_with([](auto& c) { c.rows.clear(); }),
                    ContainsSubstring("no shard on cpu holds 'b'"));
  CHECK_THROWS_WITH(merged_with([](auto& c) { c.rows.push_back({.fullname = "a"}); }),
                    ContainsSubstring("'a' once too often"));
}

TEST_CASE("whole runs on one device are told apart by their folders") {
  const auto runs = merge_shards({{.name = "out/3.12/"}, {.name = "out/3.13"}});
  CHECK(runs.at(0).name == "cpu, 3.12");
  CHECK(runs.at(1).name == "cpu, 3.13");
}

}  // namespace rlbench::formats
