#include <fmt/format.h>

#include <utility>

#include "lib/error/error.hpp"
#include "lib/formats/comparison_json.hpp"
#include "lib/json/read.hpp"
#include "lib/model/pass_fail.hpp"

namespace rlbench::formats {
namespace {

using json::BadField;
using json::required;
using model::Verdict;

/// Leaves `target` alone when the field is absent.
template <typename Value>
void read(const json::Value& object, std::string_view path, Value& target) {
  target = json::optional<Value>(object, path).value_or(target);
}

template <typename Value>
void read(const json::Value& object, std::string_view path, std::optional<Value>& target) {
  target = json::optional<Value>(object, path);
}

template <typename Value>
void read_sides(const json::Value& object, const char* key, Sides<Value>& target) {
  for (const auto side : both_sides) {
    read(object, fmt::format("{}_{}", name_of(side), key), target[side]);
  }
}

Verdict verdict_in(const json::Value& object) {
  const auto name = required<std::string>(object, "verdict");
  for (std::uint8_t i = 0; i <= std::to_underlying(Verdict::incomparable); ++i) {
    if (name_of(Verdict{i}) == name) {
      return Verdict{i};
    }
  }
  throw BadField(name, "is not a verdict");
}

model::MemoryRow read_memory(const json::Value& object) {
  model::MemoryRow memory{.verdict = verdict_in(object)};
  read_sides(object, "peak_bytes", memory.peak_bytes);
  read_sides(object, "growth_bytes", memory.growth_bytes);
  read_sides(object, "peak_device_bytes", memory.peak_device_bytes);
  read(object, "leak", memory.leak);
  return memory;
}

/// The list at `key`; null, which has no elements, when it is absent.
const json::Value& list_in(const json::Value& object, const char* key) {
  const auto& list = json::at(object, key);
  if (!list.is_null() && !list.is_array()) {
    throw BadField(key, "is not a list");
  }
  return list;
}

std::vector<model::ChangedCode> read_changes(const json::Value& object, const char* key) {
  std::vector<model::ChangedCode> changes;
  for (const auto& each : list_in(object, key)) {
    auto& change = changes.emplace_back(required<std::string>(each, "file"));
    read(each, "line", change.line);
    read(each, "name", change.name);
  }
  return changes;
}

model::Profile read_profile(const json::Value& object) {
  model::Profile profile{.event = required<std::string>(object, "event")};
  read_sides(object, "samples", profile.samples);
  for (const auto& each : list_in(object, "functions")) {
    auto& function = profile.functions.emplace_back(required<std::string>(each, "name"));
    read(each, "object", function.object);
    read_sides(each, "seconds_per_call", function.seconds_per_call);
  }
  for (const auto& each : list_in(object, "stacks")) {
    auto& stack = profile.stacks.emplace_back(required<std::vector<std::string>>(each, "frames"));
    read_sides(each, "seconds_per_call", stack.seconds_per_call);
  }
  return profile;
}

model::Row read_row(const json::Value& object, double threshold_pct) {
  model::Row row;
  row.fullname = required<std::string>(object, "fullname");
  row.name = row.fullname;
  row.verdict = verdict_in(object);
  row.threshold_pct = threshold_pct;
  // A failure that names no side must not pass.
  row.failed.head = row.verdict == Verdict::failed;
  read(object, "name", row.name);
  read(object, "renamed_from", row.renamed_from);
  read(object, "reached", row.reached);
  row.reached = row.reached || row.verdict != Verdict::ok;
  read(object, "reached_because", row.reached_because);
  row.changes = read_changes(object, "changes");
  read_sides(object, "ops", row.ops);
  read(object, "change_pct", row.change_pct);
  read(object, "interval_pct", row.interval_pct);
  read(object, "pair_changes_pct", row.pair_changes_pct);
  read(object, "pairs_needed", row.pairs_needed);
  read(object, "cut_off", row.cut_off);
  read(object, "looks_worse", row.looks_worse);
  read(object, "base_unexcused", row.base_unexcused);
  read(object, "threshold_pct", row.threshold_pct);
  read_sides(object, "items", row.items);
  read(object, "item_unit", row.item_unit);
  read(object, "per_item", row.per_item);
  read(object, "results_changed", row.results_changed);
  if (const auto& difference = json::at(object, "first_difference"); !difference.is_null()) {
    row.first_difference = {.step = required<std::int64_t>(difference, "step"),
                            .field = required<std::string>(difference, "field")};
  }
  read_sides(object, "unrepeatable", row.unrepeatable);
  for (const auto& each : list_in(object, "conditions")) {
    read_sides(each, "value",
               row.conditions.emplace_back(required<std::string>(each, "name")).value);
  }
  read(object, "accepted", row.accepted);
  read_sides(object, "failed", row.failed);
  read(object, "reason", row.reason);
  read(object, "output", row.output);
  for (const auto& [key, field] : model::timing_fields) {
    read(json::at(object, "head_stats"), key, row.head_timing.*field);
  }
  if (const auto& memory = json::at(object, "memory"); !memory.is_null()) {
    row.memory = read_memory(memory);
  }
  if (const auto& profile = json::at(object, "profile"); !profile.is_null()) {
    row.profile = read_profile(profile);
  }
  return row;
}

model::Loosening read_loosening(const json::Value& object) {
  model::Loosening loosening{.setting = required<std::string>(object, "setting")};
  read(object, "fullname", loosening.fullname);
  read(object, "pattern", loosening.pattern);
  read_sides(object, "value", loosening.value);
  return loosening;
}

model::Comparison read_root(const json::Value& root) {
  model::Comparison comparison;
  comparison.threshold_pct = required<double>(root, "threshold_pct");
  read(root, "memory_threshold_pct", comparison.memory_threshold_pct);
  read_sides(root, "label", comparison.label);
  read_sides(root, "sha", comparison.sha);
  read(root, "device", comparison.device);
  for (const auto& [key, field] : model::hardware_fields) {
    read(root, key, comparison.hardware.*field);
  }
  read(root, "paired", comparison.paired);
  read(root, "interrupted", comparison.interrupted);
  read(root, "seconds", comparison.seconds);
  read(root, "warnings", comparison.warnings);
  read(root, "also_removed", comparison.also_removed);
  if (!json::at(root, "not_run").is_null()) {
    comparison.not_run = read_changes(root, "not_run");
  }
  read(root, "excluded", comparison.excluded);
  read(root, "arguments", comparison.arguments);
  for (const auto& object : list_in(root, "loosened")) {
    comparison.loosened.push_back(read_loosening(object));
  }
  for (const auto& object : list_in(root, "packages")) {
    auto& package = comparison.packages.emplace_back(required<std::string>(object, "name"));
    read_sides(object, "version", package.version);
    read_sides(object, "declared", package.declared);
  }
  if (const auto names = json::optional<std::vector<std::string>>(root, "fail_on")) {
    comparison.fail_on = model::fail_on_from(*names);
  }
  read(root, "shard/index", comparison.shard_index);
  read(root, "shard/count", comparison.shard_count);
  read(root, "shard/all_fullnames", comparison.all_fullnames);
  if (!json::at(root, "benchmarks").is_array()) {
    throw std::runtime_error("it has no list of 'benchmarks'");
  }
  for (const auto& object : root.at("benchmarks")) {
    try {
      comparison.rows.push_back(read_row(object, comparison.threshold_pct));
    } catch (const BadField& fault) {
      throw std::runtime_error(
          fmt::format("benchmark {}: {}", comparison.rows.size() + 1, fault.what()));
    }
  }
  return comparison;
}

}  // namespace

model::Comparison read_comparison(const std::filesystem::path& file) {
  const auto root = json::read(file);
  try {
    if (const int schema = required<int>(root, "schema"); schema != comparison_schema) {
      throw Error(fmt::format("'{}' has schema {}, and this rlbench reads schema {}", file.string(),
                              schema, comparison_schema),
                  "use the release of rlbench that wrote it, or a later one");
    }
    return read_root(root);
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error& fault) {
    throw Error(fmt::format("'{}' is not a comparison: {}", file.string(), fault.what()),
                "give the comparison.json that 'rlbench compare --output' wrote");
  }
}

}  // namespace rlbench::formats
