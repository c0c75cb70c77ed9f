#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>

#include "lib/model/pass_fail.hpp"
#include "lib/verdict/saved.hpp"

namespace rlbench::verdict {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using model::Saved;

Saved saved(double ops, const std::string& fullname = "a") {
  return {.name = "short", .fullname = fullname, .ops = ops, .median_seconds = 1};
}

Saved with_items(double ops, double items, const std::string& unit) {
  auto benchmark = saved(ops);
  benchmark.items = items;
  benchmark.item_unit = unit;
  return benchmark;
}

struct SavedOptions {
  config::Selection selection;
  config::Policy policy;
  Statistic statistic = Statistic::ops;
};

model::Comparison compare_lists(std::vector<Saved> base, std::vector<Saved> head,
                                const SavedOptions& options = {}) {
  return compare_saved({.base = {.name = "a.json", .benchmarks = std::move(base)},
                        .head = {.name = "b.json", .benchmarks = std::move(head)}},
                       options.selection, {.used = options.policy}, options.statistic);
}

model::Row row_for(const Saved& base, const Saved& head, const SavedOptions& options = {}) {
  return compare_lists({base}, {head}, options).rows.at(0);
}

}  // namespace

TEST_CASE("saved results change only beyond the threshold") {
  CHECK(row_for(saved(100), saved(94.9)).verdict == model::Verdict::regression);
  CHECK(row_for(saved(100), saved(95)).verdict == model::Verdict::ok);
  CHECK(row_for(saved(100), saved(105)).verdict == model::Verdict::ok);
  CHECK(row_for(saved(100), saved(105.1)).verdict == model::Verdict::improvement);
  const auto row = row_for(saved(100), saved(80), {.policy = {.threshold_pct = 25}});
  CHECK(row.verdict == model::Verdict::ok);
  CHECK(row.threshold_pct == 25);
  CHECK(row.change_pct.value_or(0) == Approx(-20));
}

TEST_CASE("saved results can be judged by their medians") {
  auto head = saved(100);
  head.median_seconds = 2;
  const auto row = row_for(saved(100), head, {.statistic = Statistic::median});
  CHECK(row.change_pct == -50);
  CHECK(row.ops.head == 0.5);
}

TEST_CASE("saved benchmarks are joined by fullname, and the rest are added or removed") {
  const auto comparison = compare_lists({saved(1, "old"), saved(1)}, {saved(1), saved(1, "new")});
  CHECK(comparison.all_fullnames == std::vector<std::string>{"a", "new", "old"});
  CHECK(comparison.rows.at(1).verdict == model::Verdict::added);
  CHECK(comparison.rows.at(2).verdict == model::Verdict::removed);
  CHECK_FALSE(comparison.paired);
}

TEST_CASE("an alias joins saved benchmarks only across a rename") {
  const SavedOptions options{.selection = {.patterns = {config::Pattern("old", "")}},
                             .policy = {.aliases = {{"old", "new"}}}};
  const auto renamed = row_for(saved(2, "old"), saved(1, "new"), options);
  CHECK(renamed.fullname == "new");
  CHECK(renamed.renamed_from == "old");
  CHECK(renamed.verdict == model::Verdict::regression);

  const std::vector both{saved(1, "old"), saved(1, "new")};
  const SavedOptions all{.policy = options.policy};
  CHECK(compare_lists(both, {saved(1, "new")}, all).rows.at(1).verdict == model::Verdict::removed);
  CHECK(compare_lists({saved(1, "old")}, both, all).rows.at(1).verdict == model::Verdict::added);
}

TEST_CASE("saved results with twice the work per call are compared per item") {
  const auto row = row_for(with_items(100, 10, "frames"), with_items(50, 20, "frames"));
  CHECK(row.verdict == model::Verdict::ok);
  CHECK(row.per_item);
  CHECK(row.change_pct == 0);
}

TEST_CASE("saved results of other work or another device are incomparable") {
  const auto frames = with_items(100, 10, "frames");
  CHECK(row_for(frames, with_items(50, 20, "samples")).verdict == model::Verdict::incomparable);
  CHECK(row_for(frames, with_items(50, 0, "frames")).verdict == model::Verdict::incomparable);
  CHECK(row_for(saved(1e-300), saved(1e300)).verdict == model::Verdict::incomparable);
  auto base = saved(1);
  auto head = saved(1);
  base.device = "cpu";
  head.device = "cuda";
  CHECK(row_for(base, head).reason == "base ran on cpu and head on cuda");
  CHECK_FALSE(row_for(base, head).change_pct);
}

TEST_CASE("a saved figure that is zero or not finite fails its side") {
  using Limits = std::numeric_limits<double>;
  for (const double bad : {0.0, -1.0, Limits::quiet_NaN(), Limits::infinity()}) {
    const auto on_head = row_for(saved(1), saved(bad));
    CHECK(on_head.verdict == model::Verdict::failed);
    CHECK(fails_gate(on_head, {}));
    CHECK_FALSE(on_head.ops.head);
    const auto on_base = row_for(saved(bad), saved(1));
    CHECK(on_base.verdict == model::Verdict::failed);
    CHECK(on_base.failed == Sides<bool>{.base = true, .head = false});
    CHECK_FALSE(on_base.change_pct);
  }
}

TEST_CASE("saved peaks of memory are judged above a floor, for equal work") {
  const auto verdict = [](std::int64_t base_mib, std::int64_t head_mib, double head_items) {
    auto base = with_items(1, 1, "frames");
    auto head = with_items(1, head_items, "frames");
    base.peak_rss_bytes = base_mib * 1024 * 1024;
    head.peak_rss_bytes = head_mib * 1024 * 1024;
    return row_for(base, head).memory.transform([](auto memory) { return memory.verdict; });
  };
  CHECK(verdict(100, 130, 1) == model::Verdict::regression);
  CHECK(verdict(100, 110, 1) == model::Verdict::ok);
  CHECK(verdict(100, 70, 1) == model::Verdict::improvement);
  CHECK(verdict(2, 3, 1) == model::Verdict::ok);
  CHECK(verdict(100, 200, 2) == model::Verdict::incomparable);
}

TEST_CASE("saved files with nothing to compare are an error") {
  CHECK_THROWS_WITH(
      compare_lists({saved(1)}, {saved(1, "b")}),
      ContainsSubstring("'a.json' and 'b.json' have no selected benchmark in common"));
  CHECK_THROWS_WITH(compare_lists({saved(1)}, {}),
                    ContainsSubstring("'b.json', the head file, holds no"));
  CHECK_THROWS_WITH(
      row_for(saved(1), saved(1), {.selection = {.patterns = {config::Pattern("none", "")}}}),
      ContainsSubstring("is selected"));
}

TEST_CASE("saved files from different processors get a warning") {
  const auto comparison = compare_saved({.base = {.processor = "Old", .benchmarks = {saved(1)}},
                                         .head = {.processor = "New", .benchmarks = {saved(1)}}},
                                        {}, {});
  CHECK_THAT(comparison.warnings.at(0), ContainsSubstring("base from Old, head from New"));
}

}  // namespace rlbench::verdict
