#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "lib/compare/fail_on_names.hpp"
#include "lib/compare/gate.hpp"
#include "lib/error/error.hpp"
#include "lib/report/comparison_json.hpp"
#include "lib/results/json_file.hpp"

namespace rlbench::report {
namespace {

using compare::Verdict;
using nlohmann::json;

/// A field at fault, before the file's name is added.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool has(const json& object, const char* key) {
  return object.contains(key) && !object.at(key).is_null();
}

template <typename Value>
Value required(const json& object, const char* key) {
  if (!has(object, key)) {
    throw Fault(fmt::format("'{}' is missing", key));
  }
  const auto& value = object.at(key);
  try {
    if constexpr (std::signed_integral<Value>) {
      if (!value.is_number_integer() || json(value.get<Value>()).dump() != value.dump()) {
        throw Fault(fmt::format("'{}' is not a whole number within range", key));
      }
    }
    return value.get<Value>();
  } catch (const json::exception&) {
    throw Fault(fmt::format("'{}' has a value of the wrong type", key));
  }
}

/// Leaves `target` alone when the field is absent or null.
template <typename Value>
void read(const json& object, const char* key, Value& target) {
  if (has(object, key)) {
    target = required<Value>(object, key);
  }
}

template <typename Value>
void read(const json& object, const char* key, std::optional<Value>& target) {
  if (has(object, key)) {
    target = required<Value>(object, key);
  }
}

template <typename Value>
void read_sides(const json& object, const char* key, compare::Sides<Value>& target) {
  for (const auto side : compare::both_sides) {
    read(object, fmt::format("{}_{}", name_of(side), key).c_str(), target[side]);
  }
}

Verdict verdict_in(const json& object) {
  const auto name = required<std::string>(object, "verdict");
  for (std::uint8_t i = 0; i <= std::to_underlying(Verdict::incomparable); ++i) {
    if (name_of(Verdict{i}) == name) {
      return Verdict{i};
    }
  }
  throw Fault(fmt::format("'{}' is not a verdict", name));
}

compare::MemoryRow read_memory(const json& object) {
  compare::MemoryRow memory{.verdict = verdict_in(object)};
  read_sides(object, "peak_bytes", memory.peak_bytes);
  read_sides(object, "growth_bytes", memory.growth_bytes);
  read_sides(object, "peak_device_bytes", memory.peak_device_bytes);
  read(object, "leak", memory.leak);
  return memory;
}

/// Empty when the field is absent or null.
const json& list_in(const json& object, const char* key) {
  static const json none = json::array();
  if (has(object, key) && !object.at(key).is_array()) {
    throw Fault(fmt::format("'{}' is not a list", key));
  }
  return has(object, key) ? object.at(key) : none;
}

compare::Profile read_profile(const json& object) {
  compare::Profile profile{.event = required<std::string>(object, "event")};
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

compare::Row read_row(const json& object, double threshold_pct) {
  compare::Row row;
  row.fullname = required<std::string>(object, "fullname");
  row.name = row.fullname;
  row.verdict = verdict_in(object);
  row.threshold_pct = threshold_pct;
  // A failure that names no side must not pass.
  row.failed.head = row.verdict == Verdict::failed;
  read(object, "name", row.name);
  read(object, "renamed_from", row.renamed_from);
  read_sides(object, "ops", row.ops);
  read(object, "change_pct", row.change_pct);
  read(object, "interval_pct", row.interval_pct);
  read(object, "pair_changes_pct", row.pair_changes_pct);
  read(object, "pairs_needed", row.pairs_needed);
  read(object, "threshold_pct", row.threshold_pct);
  read_sides(object, "items", row.items);
  read(object, "item_unit", row.item_unit);
  read(object, "per_item", row.per_item);
  read(object, "results_changed", row.results_changed);
  read(object, "accepted", row.accepted);
  read_sides(object, "failed", row.failed);
  read(object, "reason", row.reason);
  read(object, "output", row.output);
  if (has(object, "head_stats")) {
    for (const auto& [key, field] : results::timing_fields) {
      read(object.at("head_stats"), key, row.head_timing.*field);
    }
  }
  if (has(object, "memory")) {
    row.memory = read_memory(object.at("memory"));
  }
  if (has(object, "profile")) {
    row.profile = read_profile(object.at("profile"));
  }
  return row;
}

compare::Loosening read_loosening(const json& object) {
  compare::Loosening loosening{.setting = required<std::string>(object, "setting")};
  read(object, "fullname", loosening.fullname);
  read_sides(object, "value", loosening.value);
  return loosening;
}

compare::Comparison read_root(const json& root) {
  compare::Comparison comparison;
  comparison.threshold_pct = required<double>(root, "threshold_pct");
  read(root, "memory_threshold_pct", comparison.memory_threshold_pct);
  read_sides(root, "label", comparison.label);
  read_sides(root, "sha", comparison.sha);
  read(root, "device", comparison.device);
  for (const auto& [key, field] : results::hardware_fields) {
    read(root, key, comparison.hardware.*field);
  }
  read(root, "paired", comparison.paired);
  read(root, "interrupted", comparison.interrupted);
  read(root, "seconds", comparison.seconds);
  read(root, "warnings", comparison.warnings);
  read(root, "also_removed", comparison.also_removed);
  read(root, "arguments", comparison.arguments);
  if (has(root, "loosened")) {
    for (const auto& object : root.at("loosened")) {
      comparison.loosened.push_back(read_loosening(object));
    }
  }
  if (has(root, "fail_on")) {
    comparison.fail_on = compare::fail_on_from(required<std::vector<std::string>>(root, "fail_on"));
  }
  if (has(root, "shard")) {
    read(root.at("shard"), "index", comparison.shard_index);
    read(root.at("shard"), "count", comparison.shard_count);
    read(root.at("shard"), "all_fullnames", comparison.all_fullnames);
  }
  if (!has(root, "benchmarks") || !root.at("benchmarks").is_array()) {
    throw Fault("it has no list of 'benchmarks'");
  }
  for (const auto& object : root.at("benchmarks")) {
    try {
      comparison.rows.push_back(read_row(object, comparison.threshold_pct));
    } catch (const Fault& fault) {
      throw Fault(fmt::format("benchmark {}: {}", comparison.rows.size() + 1, fault.what()));
    }
  }
  return comparison;
}

}  // namespace

compare::Comparison read_comparison(const std::filesystem::path& file) {
  const auto root = results::parse_json(results::read_json_text(file), file);
  try {
    if (const int schema = required<int>(root, "schema"); schema != comparison_schema) {
      throw Error(fmt::format("'{}' has schema {}, and this rlbench reads schema {}", file.string(),
                              schema, comparison_schema),
                  "use the release of rlbench that wrote it, or a later one");
    }
    return read_root(root);
  } catch (const Fault& fault) {
    throw Error(fmt::format("'{}' is not a comparison: {}", file.string(), fault.what()),
                "give the comparison.json that 'rlbench compare --output' wrote");
  }
}

}  // namespace rlbench::report
