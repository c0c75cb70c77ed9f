#include "lib/github/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "lib/model/pass_fail.hpp"
#include "lib/report/messages.hpp"
#include "lib/report/quantities.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::github {
namespace {

using model::Comparison;
using model::Row;
using model::Verdict;

// GitHub's limits for one step. It drops the whole of a summary that is longer.
constexpr std::size_t max_summary_bytes = std::size_t{1} << 20U;
constexpr std::size_t max_annotations = 10;

void append(const std::string& file, const char* variable, std::string_view text,
            progress::Progress& progress) {
  if (!file.empty() && !(std::ofstream(file, std::ios::app) << text << std::flush)) {
    progress.note(fmt::format("Warning: cannot write '{}', which {} names", file, variable));
  }
}

std::string row_text(const Row& row, const Comparison& comparison) {
  auto parts = report::notes_on(row, comparison);
  if (row.change_pct) {
    parts.insert(parts.begin(),
                 report::change_text(*row.change_pct) +
                     (row.interval_pct ? ' ' + report::interval_text(*row.interval_pct) : ""));
  }
  parts.insert(parts.begin(), report::verdict_of(row).text);
  return fmt::format("{}: {}", text::shortened(row.fullname), fmt::join(parts, "; "));
}

std::string first_annotations(std::string_view level, std::vector<std::string> texts) {
  if (const auto count = texts.size(); count > max_annotations) {
    texts.resize(max_annotations - 1);
    texts.push_back(fmt::format("{} more are in the summary", count - texts.size()));
  }
  std::string lines;
  for (const auto& text : texts) {
    lines += annotation(level, text);
  }
  return lines;
}

std::string outputs(const Comparison& comparison, const std::filesystem::path& folder) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(comparison.rows, verdict, &Row::verdict);
  };
  const auto regressions = std::ranges::count_if(comparison.rows, model::regressed);
  return fmt::format(
      "passed={}\nregressions={}\nimprovements={}\ninconclusive={}\nfailures={}\nbase-sha={}\n"
      "head-sha={}\nfolder={}\n",
      succeeded(comparison), regressions, count(Verdict::improvement), count(Verdict::inconclusive),
      count(Verdict::failed), text::printable(comparison.sha.base.value_or("")),
      text::printable(comparison.sha.head.value_or("")),
      text::printable(std::filesystem::absolute(folder).string()));
}

}  // namespace

std::string annotation(std::string_view level, std::string_view text) {
  return fmt::format("::{} title=rlbench::{}\n", level,
                     text::replaced(text::shortened(text, 1000), "%", "%25"));
}

std::string annotations(const Comparison& comparison) {
  std::vector<const Row*> rows;
  rows.reserve(comparison.rows.size());
  for (const auto& row : comparison.rows) {
    rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, {}, [](const Row* row) { return row->change_pct; });
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  warnings.reserve(comparison.loosened.size());
  for (const auto& loosening : comparison.loosened) {
    warnings.push_back("Head loosens " + report::loosening_text(loosening));
  }
  for (const auto* row : rows) {
    const auto severity = report::verdict_of(*row).severity;
    if (fails_gate(*row, comparison.fail_on) || stops_run(*row, comparison.fail_on)) {
      errors.push_back(row_text(*row, comparison));
    } else if (severity == report::Severity::bad || severity == report::Severity::doubtful ||
               row->verdict == Verdict::removed) {
      warnings.push_back(row_text(*row, comparison));
    }
  }
  return first_annotations("error", std::move(errors)) +
         first_annotations("warning", std::move(warnings));
}

void write_job_outputs(const Context& context, const Comparison& comparison, report::Layout layout,
                       const std::filesystem::path& folder, progress::Progress& progress) {
  std::error_code absent;
  const auto used = std::filesystem::file_size(context.summary_file, absent);
  layout.max_bytes = max_summary_bytes - std::min(absent ? 2 : used + 2, max_summary_bytes);
  if (const auto text = report::markdown(comparison, layout); text.size() <= layout.max_bytes) {
    add_to_summary(context, text, progress);
  }
  append(context.output_file, "GITHUB_OUTPUT", outputs(comparison, folder), progress);
}

void add_to_summary(const Context& context, std::string_view markdown,
                    progress::Progress& progress) {
  append(context.summary_file, "GITHUB_STEP_SUMMARY", fmt::format("{}\n", markdown), progress);
}

}  // namespace rlbench::github
