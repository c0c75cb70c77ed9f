#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "lib/error/error.hpp"
#include "lib/formats/output_folder.hpp"
#include "lib/model/comparison.hpp"
#include "lib/model/pass_fail.hpp"

namespace rlbench::formats {
namespace {

using model::Comparison;

constexpr auto one_run = "give every shard of one comparison, each once";

/// What two shards of one comparison cannot differ in; empty when they do not.
std::string_view difference(const Comparison& a, const Comparison& b) {
  const auto gate = [](const Comparison& each) {
    return std::tuple(each.threshold_pct, each.memory_threshold_pct, each.fail_on);
  };
  const auto names = [](const Comparison& each) {
    return std::set(each.all_fullnames.begin(), each.all_fullnames.end());
  };
  if (a.shard_count != b.shard_count) {
    return "the number of shards";
  }
  if (a.sha != b.sha) {
    return "their commits";
  }
  if (gate(a) != gate(b)) {
    return "their thresholds or --fail-on";
  }
  return names(a) == names(b) ? "" : "their list of benchmarks";
}

/// `shards` are in order.
void check_complete(const std::vector<model::Run>& shards) {
  const auto& first = shards.front();
  const int count = first.comparison.shard_count;
  int next = 1;
  for (const auto& shard : shards) {
    const int index = shard.comparison.shard_index;
    if (const auto what = difference(first.comparison, shard.comparison); !what.empty()) {
      throw Error(
          fmt::format("the shards in '{}' and '{}' differ in {}", first.name, shard.name, what),
          one_run);
    }
    if (index < next || index > count) {
      throw Error(
          fmt::format("'{}' holds shard {}/{}, which is one too many", shard.name, index, count),
          one_run);
    }
    next += static_cast<int>(index == next);
  }
  if (next <= count) {
    throw Error(fmt::format("shard {}/{} on {} is missing: there are only {} of them", next, count,
                            first.comparison.device, shards.size()),
                "run its job again; a report without it could pass a regression");
  }
}

model::Run join(std::vector<model::Run> shards) {
  std::ranges::stable_sort(shards, {},
                           [](const model::Run& run) { return run.comparison.shard_index; });
  check_complete(shards);
  model::Run whole = shards.front();
  auto& comparison = whole.comparison;
  comparison.shard_count = 1;
  comparison.rows.clear();
  comparison.warnings.clear();
  std::multimap<std::string, model::Row> rows;
  std::set<std::string> warned;
  for (auto& shard : shards) {
    comparison.interrupted = comparison.interrupted || shard.comparison.interrupted;
    comparison.seconds = std::max(comparison.seconds, shard.comparison.seconds);
    for (const auto& warning : shard.comparison.warnings) {
      if (warned.insert(warning).second) {
        comparison.warnings.push_back(warning);
      }
    }
    // A shard without Python's benchmarks has no list, and runs none of those functions.
    if (const auto& listed = shard.comparison.not_run) {
      const std::set own(std::from_range, *listed);
      auto& common = comparison.not_run.emplace(comparison.not_run.value_or(*listed));
      std::erase_if(common, [&](const auto& function) { return !own.contains(function); });
    }
    for (const auto& row : shard.comparison.rows) {
      rows.emplace(row.fullname, row);
    }
  }
  for (const auto& fullname : comparison.all_fullnames) {
    auto found = rows.extract(fullname);
    if (found.empty()) {
      throw Error(fmt::format("no shard on {} holds '{}'", comparison.device, fullname), one_run);
    }
    comparison.rows.push_back(std::move(found.mapped()));
  }
  if (!rows.empty()) {
    throw Error(fmt::format("the shards on {} hold '{}' once too often", comparison.device,
                            rows.begin()->first),
                one_run);
  }
  return whole;
}

}  // namespace

std::vector<model::Run> merge_shards(std::vector<model::Run> parts) {
  std::vector<model::Run> runs;
  std::map<std::string, std::vector<model::Run>> shards;
  for (auto& part : parts) {
    auto& list = part.comparison.shard_count > 1 ? shards[part.comparison.device] : runs;
    list.push_back(std::move(part));
  }
  for (auto& [device, of_device] : shards) {
    const Comparison& first = of_device.front().comparison;
    // A job that stopped early stands for a missing shard, and keeps the whole from passing.
    const auto stopped_early = [&](const model::Run& run) {
      const auto& comparison = run.comparison;
      return comparison.device == first.device && comparison.rows.empty() &&
             why_unjudged(comparison);
    };
    if (std::ssize(of_device) < first.shard_count && std::ranges::any_of(runs, stopped_early)) {
      runs.append_range(of_device);
    } else {
      runs.push_back(join(std::move(of_device)));
    }
  }
  const auto device_of = [](const model::Run& run) { return run.comparison.device; };
  std::ranges::stable_sort(runs, {}, device_of);
  for (auto& run : runs) {
    const auto device = device_of(run);
    const auto folder = (std::filesystem::path(run.name) / "").parent_path().filename().string();
    run.name = std::ranges::count(runs, device, device_of) == 1
                   ? device
                   : fmt::format("{}, {}", device, folder);
  }
  return runs;
}

}  // namespace rlbench::formats
