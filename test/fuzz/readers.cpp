#include "test/fuzz/readers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "lib/error/error.hpp"
#include "lib/files/descriptor.hpp"
#include "lib/formats/comparison_json.hpp"
#include "lib/formats/go_output.hpp"
#include "lib/formats/result_file.hpp"
#include "lib/history/data.hpp"
#include "lib/report/markdown.hpp"
#include "lib/report/terminal.hpp"
#include "lib/runners/protocol.hpp"
#include "lib/suite/kinds/printed_figures.hpp"
#include "lib/verdict/saved.hpp"

namespace rlbench::fuzz {
namespace {

void promise(bool kept, const char* what) {
  if (!kept) {
    throw std::logic_error(what);
  }
}

/// Nothing when `read` refuses.
template <typename Read>
auto attempt(const std::string& file, Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    promise(std::string(error.what()).contains(file), "a refusal names the file");
    promise(!error.hint().empty(), "a refusal gives the next step");
    return std::nullopt;
  }
}

void show(const model::Comparison& comparison) {
  promise(nlohmann::json::accept(formats::comparison_json(comparison)), "comparison.json is JSON");
  promise(!report::terminal(comparison, {}).contains('\x1b'), "the table holds no escape");
  promise(report::markdown(comparison).starts_with("### "), "the report has its first line");
}

/// Holds the reader to a second parser.
void check_against_tree(const model::SavedFile& saved) {
  const auto tree = nlohmann::json::parse(saved.json);
  const auto& entries = tree.at("benchmarks");
  if (entries.empty() || !entries.front().contains("stats")) {
    promise(saved.benchmarks.size() <= entries.size(), "no benchmark is made up");
    return;
  }
  promise(saved.benchmarks.size() == entries.size(), "every entry is a benchmark");
  for (std::size_t i = 0; i < entries.size(); ++i) {
    promise(entries[i].at("fullname") == saved.benchmarks[i].fullname, "names are as written");
    if (const auto ops = entries[i].at("stats").value("ops", nlohmann::json()); ops.is_number()) {
      promise(ops.get<double>() == saved.benchmarks[i].ops, "figures are as written");
    }
  }
}

history::CommitResults entry_of(std::vector<model::Saved> benchmarks) {
  return {.suite = "CPU Benchmark Results",
          .commit = {.id = "new", .time = "2026-01-01T12:00:00Z"},
          .benchmarks = std::move(benchmarks)};
}

}  // namespace

bool read_results(const std::string& bytes) {
  const auto saved = attempt("a.json", [&] { return formats::parse_results(bytes, "a.json"); });
  if (!saved) {
    return false;
  }
  check_against_tree(*saved);
  promise(formats::parse_results(saved->json, "a.json").json == saved->json,
          "the copy reads the same");
  if (const auto comparison = attempt("a.json", [&] {
        return verdict::compare_saved({.base = *saved, .head = *saved}, {}, {});
      })) {
    for (const auto& row : comparison->rows) {
      promise(row.change_pct.value_or(0) == 0, "a file equals itself");
      promise(row.verdict != model::Verdict::ok || std::isnormal(row.ops.head.value_or(0)),
              "only a speed passes");
    }
    show(*comparison);
  }
  const auto entry = entry_of(saved->benchmarks);
  if (const auto added = attempt("", [&] { return history::add({}, "data.js", entry); })) {
    promise(history::add(added->text, "data.js", entry).replaced, "its history reads back");
  }
  return true;
}

bool read_go_output(const std::string& bytes) {
  const auto runs = formats::read_go_output(bytes);
  for (const auto& run : runs) {
    promise(run.name == "*" || (run.name.starts_with("Benchmark") && bytes.contains(run.name)),
            "no name is made up");
    promise(run.name.ends_with(run.threads_suffix), "the threads end the name");
    promise(!run.stopped || !run.seconds_per_call, "a run that stopped has no time");
  }
  return std::ranges::any_of(runs,
                             [](const auto& run) { return run.seconds_per_call.has_value(); });
}

bool read_figures(const std::string& bytes) {
  static const config::Pattern pattern(R"((?:(?<name>\w+) )?took ([\d,.]+))", "a test");
  bool accepted = false;
  for (const auto& [name, figure] : suite::read_figures(pattern, bytes)) {
    promise(figure.problem || (std::isnormal(figure.value) && figure.value > 0),
            "a figure can be divided by");
    promise(bytes.contains(name) && bytes.contains(figure.unit), "no name or unit is made up");
    promise(figure.problem.value_or("").size() < 500, "a problem is brief");
    accepted = accepted || !figure.problem;
  }
  return accepted;
}

bool read_history(const std::string& bytes) {
  const auto entry = entry_of({{.fullname = "envs::test_simple", .ops = 100, .items = 10}});
  const auto added = attempt("data.js", [&] { return history::add(bytes, "data.js", entry); });
  if (!added) {
    return false;
  }
  for (const auto& step : added->steps) {
    promise(std::isfinite(step.ratio) && step.ratio >= 0, "a ratio is a number");
  }
  promise(history::add(added->text, "data.js", entry).text == added->text,
          "adding the same again changes nothing");
  return true;
}

bool read_reply(const std::string& bytes) {
  namespace protocol = runners::protocol;
  const auto reply = protocol::parse_reply(bytes);
  if (const auto* round = std::get_if<model::Round>(&reply)) {
    promise(std::isnormal(round->seconds) && round->seconds > 0, "a round has a time");
    promise(round->cpu_seconds >= 0 && round->delay_seconds >= 0 &&
                std::isfinite(round->cpu_seconds + round->delay_seconds) &&
                round->peak_device_bytes.value_or(0) >= 0,
            "a round's other figures are numbers");
  } else if (const auto* ready = std::get_if<protocol::Ready>(&reply)) {
    const double items = ready->traits.items.value_or(1);
    promise(std::isnormal(items) && items > 0, "items can be divided by");
  } else if (const auto* listing = std::get_if<protocol::Listing>(&reply)) {
    promise(
        std::ranges::none_of(listing->benchmarks, &std::string::empty, &model::Benchmark::fullname),
        "a benchmark has a name");
  } else if (const auto* fault = std::get_if<protocol::Fault>(&reply)) {
    promise(!fault->reason.empty() && fault->reason.size() < 1000, "a fault is brief");
    return false;
  }
  return true;
}

bool read_comparison(const std::string& bytes) {
  const files::Descriptor memory(::memfd_create("comparison", MFD_CLOEXEC));
  promise(::write(memory.get(), bytes.data(), bytes.size()) == std::ssize(bytes), "it is written");
  const auto file = "/proc/self/fd/" + std::to_string(memory.get());
  const auto comparison = attempt(file, [&] { return formats::read_comparison(file); });
  if (comparison) {
    show(*comparison);
  }
  return comparison.has_value();
}

}  // namespace rlbench::fuzz
