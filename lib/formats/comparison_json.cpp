#include "lib/formats/comparison_json.hpp"

#include <cmath>

#include "lib/json/fields.hpp"
#include "lib/model/pass_fail.hpp"
#include "lib/text/text.hpp"

namespace rlbench::formats {
namespace {

using Json = json::Ordered;

Json memory_json(const model::MemoryRow& memory) {
  return {{"verdict", name_of(memory.verdict)},
          {"base_peak_bytes", memory.peak_bytes.base},
          {"head_peak_bytes", memory.peak_bytes.head},
          {"base_growth_bytes", memory.growth_bytes.base},
          {"head_growth_bytes", memory.growth_bytes.head},
          {"base_peak_device_bytes", memory.peak_device_bytes.base},
          {"head_peak_device_bytes", memory.peak_device_bytes.head},
          {"leak", memory.leak}};
}

Json timing_json(const model::Timing& timing) {
  Json stats;
  for (const auto& [key, field] : model::timing_fields) {
    if (timing.*field) {
      stats[key] = timing.*field;
    }
  }
  return stats;
}

Json loosened_json(const std::vector<model::Loosening>& loosened) {
  auto list = Json::array();
  for (const auto& each : loosened) {
    list.push_back({{"setting", each.setting},
                    {"fullname", each.fullname},
                    {"pattern", each.pattern},
                    {"base_value", each.value.base},
                    {"head_value", each.value.head}});
  }
  return list;
}

Json packages_json(const std::vector<model::PackageChange>& packages) {
  auto list = Json::array();
  for (const auto& each : packages) {
    list.push_back({{"name", each.name},
                    {"base_version", each.version.base},
                    {"head_version", each.version.head},
                    {"base_declared", each.declared.base},
                    {"head_declared", each.declared.head}});
  }
  return list;
}

Json changes_json(const std::vector<model::ChangedCode>& changes) {
  auto list = Json::array();
  for (const auto& [file, line, name] : changes) {
    list.push_back({{"name", name.empty() ? Json() : Json(name)},
                    {"file", file},
                    {"line", line == 0 ? Json() : Json(line)}});
  }
  return list;
}

Json profile_json(const model::Profile& profile) {
  auto functions = Json::array();
  for (const auto& function : profile.functions) {
    functions.push_back({{"name", function.name},
                         {"object", function.object},
                         {"base_seconds_per_call", function.seconds_per_call.base},
                         {"head_seconds_per_call", function.seconds_per_call.head}});
  }
  auto stacks = Json::array();
  for (const auto& stack : profile.stacks) {
    stacks.push_back({{"frames", stack.frames},
                      {"base_seconds_per_call", stack.seconds_per_call.base},
                      {"head_seconds_per_call", stack.seconds_per_call.head}});
  }
  return {{"event", profile.event},
          {"base_samples", profile.samples.base},
          {"head_samples", profile.samples.head},
          {"functions", std::move(functions)},
          {"stacks", std::move(stacks)}};
}

Json difference_json(const model::FirstDifference& difference) {
  return {{"step", difference.step}, {"field", difference.field}};
}

Json conditions_json(const std::vector<model::MovedCondition>& conditions) {
  auto list = Json::array();
  for (const auto& [name, value] : conditions) {
    list.push_back({{"name", name}, {"base_value", value.base}, {"head_value", value.head}});
  }
  return list;
}

Json row_json(const model::Row& row, const model::FailOn& fail_on) {
  const auto& pairs = row.pair_changes_pct;
  const auto& interval = row.interval_pct;
  const bool bounded =
      interval && std::isfinite(interval->front()) && std::isfinite(interval->back());
  return {
      {"name", row.name},
      {"fullname", row.fullname},
      {"verdict", name_of(row.verdict)},
      {"reached", row.reached},
      {"reached_because", row.reached_because},
      {"changes", changes_json(row.changes)},
      {"base_ops", row.ops.base},
      {"head_ops", row.ops.head},
      {"change_pct", row.change_pct},
      {"interval_pct", bounded ? Json(interval) : Json()},
      {"pairs", pairs.empty() ? Json() : Json(pairs.size())},
      {"memory", row.memory ? memory_json(*row.memory) : Json()},
      {"pair_changes_pct", pairs.empty() ? Json() : Json(pairs)},
      {"pairs_needed", row.pairs_needed},
      {"cut_off", row.cut_off},
      {"looks_worse", row.looks_worse},
      {"threshold_pct", row.threshold_pct},
      {"unit", "calls/s"},
      {"head_stats", timing_json(row.head_timing)},
      {"base_items", row.items.base},
      {"head_items", row.items.head},
      {"item_unit", row.item_unit},
      {"per_item", row.per_item},
      {"renamed_from", row.renamed_from},
      {"results_changed", row.results_changed},
      {"first_difference", row.first_difference ? difference_json(*row.first_difference) : Json()},
      {"base_unrepeatable", row.unrepeatable.base},
      {"head_unrepeatable", row.unrepeatable.head},
      {"conditions", conditions_json(row.conditions)},
      {"accepted", row.accepted},
      {"fails_gate", fails_gate(row, fail_on)},
      {"stops_run", stops_run(row, fail_on)},
      {"base_failed", row.failed.base},
      {"head_failed", row.failed.head},
      {"base_unexcused", row.base_unexcused},
      {"reason", row.reason},
      {"output", row.output},
      {"profile", row.profile ? profile_json(*row.profile) : Json()}};
}

}  // namespace

std::string comparison_json(const model::Comparison& comparison) {
  const Json file{{"schema", comparison_schema},
                  {"passed", succeeded(comparison)},
                  {"threshold_pct", comparison.threshold_pct},
                  {"memory_threshold_pct", comparison.memory_threshold_pct},
                  {"fail_on", names_of(comparison.fail_on)},
                  {"base_label", comparison.label.base},
                  {"head_label", comparison.label.head},
                  {"base_sha", comparison.sha.base},
                  {"head_sha", comparison.sha.head},
                  {"device", comparison.device},
                  {"gpu", comparison.hardware.gpu},
                  {"gpu_driver", comparison.hardware.driver},
                  {"device_placement", comparison.hardware.placement},
                  {"paired", comparison.paired},
                  {"interrupted", comparison.interrupted},
                  {"seconds", comparison.seconds},
                  {"shard",
                   {{"index", comparison.shard_index},
                    {"count", comparison.shard_count},
                    {"all_fullnames", comparison.all_fullnames}}},
                  {"warnings", comparison.warnings},
                  {"loosened", loosened_json(comparison.loosened)},
                  {"packages", packages_json(comparison.packages)},
                  {"not_run", comparison.not_run ? changes_json(*comparison.not_run) : Json()},
                  {"also_removed", comparison.also_removed},
                  {"excluded", comparison.excluded},
                  {"arguments", comparison.arguments},
                  {"benchmarks", Json::array()}};
  // Row by row, since a tree of them all takes five times the memory of their text.
  auto text = json::dump(file, 2);
  text.erase(text.rfind(']'));
  for (const auto& row : comparison.rows) {
    text += text.ends_with('[') ? "\n    " : ",\n    ";
    text += text::replaced(json::dump(row_json(row, comparison.fail_on), 2), "\n", "\n    ");
  }
  text += comparison.rows.empty() ? "]\n}\n" : "\n  ]\n}\n";
  return text;
}

}  // namespace rlbench::formats
