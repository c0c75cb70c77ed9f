#include "lib/report/messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "lib/model/pass_fail.hpp"
#include "lib/report/quantities.hpp"

namespace rlbench::report {
namespace {

using model::Comparison;
using model::MemoryRow;
using model::Row;
using model::Verdict;

constexpr std::string_view not_reached = "not reached";

bool was_accepted(const Row& row) { return row.accepted && regressed(row); }

std::string peak_change(const MemoryRow& memory) {
  const auto base = static_cast<double>(memory.peak_bytes.base);
  const auto head = static_cast<double>(memory.peak_bytes.head);
  return base > 0 && head > 0 ? change_text(100 * ((head / base) - 1)) : "";
}

std::string memory_note(const MemoryRow& memory) {
  if (memory.leak) {
    return fmt::format("memory leak: head grows by {} per round, base by {}",
                       bytes_text(memory.growth_bytes.head), bytes_text(memory.growth_bytes.base));
  }
  return fmt::format("memory {}: the peak went from {} to {}", name_of(memory.verdict),
                     bytes_text(memory.peak_bytes.base), bytes_text(memory.peak_bytes.head));
}

std::string failure_note(const Row& row) {
  std::string_view where = row.failed.head ? "head" : "base only";
  if (row.failed.base && row.failed.head) {
    where = "both sides";
  }
  return fmt::format("failed on {}{}", where, row.reason ? ": " + *row.reason : "");
}

std::vector<std::string> notes_on_results(const Row& row) {
  std::vector<std::string> notes;
  if (changed_results(row)) {
    const auto place = row.first_difference.transform([](const model::FirstDifference& first) {
      return fmt::format(", first at step {}, in the {}", first.step, first.field);
    });
    notes.push_back("its results changed under equal seeds" + place.value_or(""));
  }
  if (const auto [base, head] = row.unrepeatable; base || head) {
    notes.push_back(fmt::format(
        "it does not repeat itself under one seed on {}, so its results cannot be compared",
        base && head ? "either side" : name_of(base ? Side::base : Side::head)));
  }
  if (changed_results(row) || regressed(row) || row.verdict == Verdict::improvement) {
    for (const auto& [name, value] : row.conditions) {
      notes.push_back(
          fmt::format("its {} went from {:.4g} to {:.4g}", name, value.base, value.head));
    }
  }
  return notes;
}

/// One sentence on the packages whose versions differ, and one on those that did not follow their
/// declarations.
std::vector<std::string> package_notes(const std::vector<model::PackageChange>& packages) {
  std::vector<std::string> changed;
  std::vector<std::string> same;
  for (const auto& [name, version, declared] : packages) {
    if (version.base != version.head) {
      changed.push_back(fmt::format("{} {} → {}", name, version.base.value_or("none"),
                                    version.head.value_or("none")));
    } else {
      same.push_back(fmt::format("{} {} (declared {} → {})", name, version.head.value_or("none"),
                                 declared.base.value_or("nowhere"),
                                 declared.head.value_or("nowhere")));
    }
  }
  constexpr std::size_t most_named = 15;
  std::vector<std::string> notes;
  for (const auto& [start, list] :
       {std::pair{"Packages that differ", changed},
        {"Both sides have the same version, though its declaration changed", same}}) {
    if (!list.empty()) {
      notes.push_back(fmt::format(
          "{}: {}{}.", start, fmt::join(list | std::views::take(most_named), ", "),
          list.size() > most_named
              ? fmt::format(", and {} more in comparison.json", list.size() - most_named)
              : ""));
    }
  }
  return notes;
}

}  // namespace

std::string counts(const Comparison& comparison) {
  std::vector<std::string> parts;
  const auto count = [&](std::string_view noun, bool has_plural, auto matches) {
    if (const auto number = std::ranges::count_if(comparison.rows, matches); number > 0) {
      parts.push_back(fmt::format("{} {}{}", number, noun, has_plural && number > 1 ? "s" : ""));
    }
  };
  count("regression", true,
        [](const Row& row) { return row.verdict == Verdict::regression && !row.accepted; });
  count("memory regression", true,
        [](const Row& row) { return memory_regressed(row) && !row.accepted; });
  count("accepted regression", true, was_accepted);
  count("failed", false,
        [](const Row& row) { return row.verdict == Verdict::failed && row.failed.head; });
  count("failed on base only", false,
        [](const Row& row) { return row.verdict == Verdict::failed && !row.failed.head; });
  for (const auto verdict : {Verdict::inconclusive, Verdict::incomparable, Verdict::improvement,
                             Verdict::ok, Verdict::added, Verdict::removed}) {
    count(name_of(verdict), verdict == Verdict::improvement, [&](const Row& row) {
      return row.verdict == verdict && row.reached &&
             (verdict != Verdict::ok || !memory_regressed(row));
    });
  }
  count(not_reached, false, [](const Row& row) { return !row.reached; });
  if (!comparison.excluded.empty()) {
    parts.push_back(fmt::format("{} excluded", comparison.excluded.size()));
  }
  const auto changed = std::ranges::count_if(comparison.rows, model::changed_results);
  return fmt::format("{}{}",
                     parts.empty() ? "no benchmarks" : fmt::to_string(fmt::join(parts, ", ")),
                     changed > 0 ? fmt::format("; results changed in {}", changed) : "");
}

StyledText outcome_of(const Comparison& comparison) {
  const auto state = [](const char* text, Severity severity) {
    return StyledText{.text = text, .severity = severity};
  };
  if (comparison.interrupted) {
    return state("Interrupted", Severity::doubtful);
  }
  if (!passed(comparison)) {
    return state("Failed", Severity::bad);
  }
  if (why_unjudged(comparison)) {
    const auto compared = [](const Row& row) {
      return row.verdict == Verdict::ok || row.verdict == Verdict::improvement;
    };
    return state(std::ranges::any_of(comparison.rows, compared) ? "Not decided" : "Nothing decided",
                 Severity::doubtful);
  }
  const auto would_fail = [&](const Row& row) {
    return fails_gate(row, model::FailOn{}) || (comparison.fail_on.never && left_undecided(row));
  };
  if (std::ranges::any_of(comparison.rows, would_fail)) {
    return state("Passed, as --fail-on allows", Severity::doubtful);
  }
  const auto doubtful = [](const Row& row) {
    return verdict_of(row).severity >= Severity::doubtful;
  };
  return state("Passed", std::ranges::any_of(comparison.rows, doubtful) ? Severity::doubtful
                                                                        : Severity::good);
}

StyledText headline(const Comparison& comparison) {
  auto styled = outcome_of(comparison);
  styled.text += ": " + counts(comparison);
  return styled;
}

std::string loosening_text(const model::Loosening& loosening) {
  if (loosening.setting == "exclude") {
    return loosening.pattern ? fmt::format("exclude by adding '{}'", *loosening.pattern)
                             : "exclude by renaming " + loosening.fullname.value_or("");
  }
  return fmt::format("{0}{1} from {2:g}{4} to {3:g}{4}", loosening.setting,
                     loosening.fullname ? " of " + *loosening.fullname : "", loosening.value.base,
                     loosening.value.head, loosening.setting.ends_with("threshold") ? "%" : "");
}

StyledText verdict_of(const Row& row) {
  StyledText verdict{.text = std::string(name_of(row.verdict))};
  if (!row.reached) {
    verdict.text = not_reached;
  } else if (row.verdict == Verdict::ok || row.verdict == Verdict::improvement) {
    verdict.severity =
        row.unrepeatable.base || row.unrepeatable.head ? Severity::doubtful : Severity::good;
  } else if (row.verdict == Verdict::regression || row.failed.head) {
    verdict.severity = Severity::bad;
  } else if (row.verdict != Verdict::added && row.verdict != Verdict::removed) {
    verdict.severity = Severity::doubtful;
  }
  if (why_unjudged(row)) {
    verdict.severity = Severity::doubtful;
  }
  if (row.memory && memory_regressed(row)) {
    verdict.text += row.memory->leak ? ", leak" : ", more memory";
    verdict.severity = Severity::bad;
  }
  if (changed_results(row)) {
    verdict.text += ", results changed";
    verdict.severity = Severity::bad;
  }
  if (row.accepted && (regressed(row) || changed_results(row)) && !row.failed.head) {
    verdict.text += " (accepted)";
    verdict.severity = Severity::doubtful;
  }
  return verdict;
}

std::string side_text(const Comparison& comparison, Side side) {
  const auto& label = comparison.label[side];
  const auto hash = comparison.sha[side].value_or("").substr(0, 7);
  if (label.empty()) {
    return hash.empty() ? std::string(name_of(side)) : hash;
  }
  return label.contains(hash) ? label : fmt::format("{} ({})", label, hash);
}

std::string legend(const Comparison& comparison) {
  const bool has_memory =
      std::ranges::any_of(comparison.rows, [](const Row& row) { return row.memory.has_value(); });
  return fmt::format(
      "Calls per second on {}; a negative change is slower. Threshold {:g}%{}.", comparison.device,
      comparison.threshold_pct,
      has_memory ? fmt::format(", peak memory {:g}%", comparison.memory_threshold_pct) : "");
}

std::array<std::string, figure_titles.size()> figures_of(const Row& row) {
  return {row.ops.base.transform(rate_text).value_or(""),
          row.ops.head.transform(rate_text).value_or(""),
          row.change_pct.transform(change_text).value_or(""),
          row.interval_pct.transform(interval_text).value_or(""),
          row.pair_changes_pct.empty() ? "" : std::to_string(row.pair_changes_pct.size()),
          row.memory.transform(peak_change).value_or("")};
}

std::string throughput_of(const Row& row, const std::optional<std::string>& unit) {
  return row.items.head && row.ops.head
             ? throughput_text(*row.items.head * *row.ops.head, unit ? unit : row.item_unit)
             : "";
}

std::vector<std::string> notes_on(const Row& row, const Comparison& comparison) {
  std::vector<std::string> notes;
  if (row.failed.base || row.failed.head) {
    notes.push_back(failure_note(row));
  } else if (row.reason) {
    notes.push_back(*row.reason);
  }
  if (const auto why = why_unjudged(row); why && !comparison.interrupted) {
    notes.push_back(fmt::format(
        "it {}, {}", *why,
        stops_run(row, comparison.fail_on) ? "so the run cannot pass" : "which is waived"));
  }
  if (row.verdict == Verdict::inconclusive && row.pairs_needed) {
    notes.push_back(fmt::format("about {} pairs in all would decide it", *row.pairs_needed));
  }
  if (row.memory && row.memory->verdict != Verdict::ok &&
      (row.memory->verdict != Verdict::inconclusive ||
       (row.looks_worse && row.memory->peak_bytes.head > row.memory->peak_bytes.base))) {
    notes.push_back(memory_note(*row.memory));
  }
  notes.append_range(notes_on_results(row));
  if (row.per_item && row.items.base && row.items.head) {
    notes.push_back(fmt::format("compared per item, since a call went from {} to {} {}",
                                *row.items.base, *row.items.head, row.item_unit.value_or("items")));
  }
  if (row.renamed_from) {
    notes.push_back("renamed from " + *row.renamed_from);
  }
  if (was_accepted(row)) {
    notes.emplace_back("the regression is accepted, so it does not fail the gate");
  }
  if (row.change_pct && row.threshold_pct != comparison.threshold_pct) {
    notes.push_back(fmt::format("its threshold is {:g}%", row.threshold_pct));
  }
  return notes;
}

std::vector<std::string> notes_on(const Comparison& comparison) {
  std::vector<std::string> notes;
  if (const auto& gpu = comparison.hardware.gpu) {
    notes.push_back(fmt::format("The GPU was {}, with driver {}.", *gpu,
                                comparison.hardware.driver.value_or("unknown")));
  }
  if (const auto& placement = comparison.hardware.placement) {
    notes.push_back(fmt::format("Placement: {}.", *placement));
  }
  if (!comparison.paired) {
    notes.emplace_back(
        "Saved results hold no pairs, so machine drift is not ruled out. Compare revisions for "
        "that.");
  }
  if (comparison.interrupted) {
    notes.emplace_back("The run was interrupted: unfinished benchmarks are inconclusive.");
  }
  if (comparison.shard_count > 1) {
    notes.push_back(fmt::format("Shard {} of {}, with {} of the {} benchmarks.",
                                comparison.shard_index, comparison.shard_count,
                                comparison.rows.size(), comparison.all_fullnames.size()));
  }
  const auto was_measured = [](const Row& row) { return row.reached && !skipped_by_both(row); };
  if (std::ranges::contains(comparison.rows, false, &Row::reached) &&
      std::ranges::none_of(comparison.rows, was_measured)) {
    notes.emplace_back("The change reaches no benchmark, so none was measured.");
  }
  notes.append_range(package_notes(comparison.packages));
  for (const auto& warning : comparison.warnings) {
    notes.push_back("Warning: " + warning);
  }
  return notes;
}

}  // namespace rlbench::report
