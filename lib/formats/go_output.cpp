#include "lib/formats/go_output.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "lib/json/fields.hpp"
#include "lib/text/text.hpp"

namespace rlbench::formats {
namespace {

constexpr std::string_view go_prefix = "Benchmark";
constexpr std::size_t longest_go_reason = 500;

std::vector<std::string> go_words(std::string_view line) {
  return text::split(text::replaced(line, "\t", " "), ' ');
}

/// The "-8" with which Go ends a name when it has eight threads; empty if there is none.
std::string number_suffix(const std::string& name) {
  const auto stem = text::trimmed(name, "0123456789");
  return stem.ends_with('-') && stem != name ? name.substr(stem.size() - 1) : "";
}

struct GoFigures {
  double iterations = 0;
  std::optional<double> seconds_per_call;
  /// Nothing was printed in front of them.
  bool alone = false;
};

/// The figures that end `line`: a count, and then values with their units.
std::optional<GoFigures> figures_ending(std::string_view line) {
  const auto words = go_words(line);
  GoFigures figures;
  std::size_t rest = words.size();
  for (; rest >= 3 && !text::to_number<double>(words[rest - 1]); rest -= 2) {
    const auto value = text::to_number<double>(words[rest - 2]);
    if (!value) {
      break;
    }
    if (words[rest - 1] == "ns/op") {
      figures.seconds_per_call = *value * 1e-9;
    }
  }
  const auto last = rest == 0 ? "" : words[rest - 1];
  const auto count = last.substr(text::trimmed(last, "0123456789").size());
  figures.iterations = text::to_number<double>(count).value_or(0);
  figures.alone = rest == 1 && count == last;
  // Without a time, only Go's own layout tells figures from a print: eight columns, then tabs.
  constexpr std::size_t count_width = 8;
  const bool laid_out = rest < words.size() ? line.contains(count + '\t')
                                            : figures.alone && line.size() >= count_width;
  return !count.empty() && (figures.seconds_per_call || laid_out) ? std::optional(figures)
                                                                  : std::nullopt;
}

class GoReader {
 public:
  void read(const std::string& line) {
    if (!read_status(line) && !read_package(line)) {
      read_benchmark(line);
    }
    previous_ = line;
  }

  std::vector<GoRun> runs() && {
    end_package("");
    return std::move(runs_);
  }

 private:
  bool read_status(const std::string& line) {
    const auto name_after = [&](const std::string& mark) -> std::optional<std::string> {
      const auto at = line.find(mark + std::string(go_prefix));
      return at == std::string::npos
                 ? std::nullopt
                 : std::optional(go_words(line.substr(at + mark.size())).front());
    };
    if (const auto name = name_after("--- FAIL: ")) {
      waiting_.reset();
      add(*name).stopped = {.failed = true, .reason = "go test says FAIL"};
      return true;
    }
    if (const auto name = name_after("--- SKIP: ")) {
      // What b.Skip was given is the line before, after its place in the source.
      const auto start = previous_.find(": ", previous_.find(".go:"));
      add(*name).stopped = {
          .reason = start == std::string::npos
                        ? "no reason given"
                        : text::first_line(previous_.substr(start + 2), longest_go_reason)};
      return true;
    }
    return name_after("--- BENCH: ").has_value();
  }

  bool read_package(const std::string& line) {
    const auto words = go_words(line);
    if (line.starts_with("pkg:") && words.size() == 2) {
      if (!package_.empty()) {
        end_package("");
      }
      package_ = words[1];
    } else if (words == std::vector<std::string>{"PASS"} ||
               (line.starts_with("ok  ") && words.size() > 2)) {
      crash_.reset();
    } else if (line.starts_with("FAIL") && words.front() == "FAIL" && words.size() != 2) {
      unbuilt_ = line.contains("[build failed]") || line.contains("[setup failed]");
      // After several packages, a last FAIL only sums them up.
      failed_ = failed_ || words.size() > 1 || !any_failed_;
    } else {
      return false;
    }
    if (words.size() > 2) {
      end_package(words[1]);
    }
    return true;
  }

  /// Without -v, Go prints a name and a tab as a benchmark starts, and its figures when it ends.
  /// With -v, it prints the plain name on a line, and later the whole result at once.
  void read_benchmark(std::string_view line) {
    for (auto at = line.find(go_prefix); at != std::string_view::npos;) {
      const auto end = std::min(line.find_first_of(" \t", at), line.size());
      const std::string name(line.substr(at, end - at));
      const auto rest = line.substr(end);
      if (std::islower(static_cast<unsigned char>(name[go_prefix.size()])) != 0) {
        at = line.find(go_prefix, at + 1);
        continue;
      }
      const auto next = rest.find_first_not_of(' ');
      if (next == std::string_view::npos) {
        announced_[name] = ++announcements_;
      } else if (rest[next] == '\t' ||
                 (at == 0 && figures_ending(rest).value_or(GoFigures()).alone)) {
        fail_waiting();
        waiting_ = name;
        line = rest.substr(rest[next] == '\t' ? next + 1 : 0);
        break;
      }
      at = line.find(go_prefix, end);
    }
    if (const auto figures = waiting_ ? figures_ending(line) : std::nullopt; figures && waiting_) {
      auto& run = add(*waiting_);
      run.iterations = figures->iterations;
      run.seconds_per_call = figures->seconds_per_call;
      waiting_.reset();
      crash_.reset();
    } else if (!crash_ && (line.starts_with("panic: ") || line.starts_with("fatal error: "))) {
      crash_ = text::first_line(line, longest_go_reason);
    }
  }

  GoRun& add(const std::string& name) {
    const auto suffix = number_suffix(name);
    const auto order = [&](const std::string& each) {
      const auto found = announced_.find(each);
      return found == announced_.end() ? 0 : found->second;
    };
    const bool is_threads = order(name.substr(0, name.size() - suffix.size())) > order(name);
    return runs_.emplace_back(GoRun{.name = name, .threads_suffix = is_threads ? suffix : ""});
  }

  void fail_waiting() {
    if (const auto name = std::exchange(waiting_, {})) {
      add(*name).stopped = {.failed = true,
                            .reason = crash_.value_or("its figures are missing from the output")};
    }
  }

  /// Go names a package only as its first benchmark gives a result, and again in its last line.
  void end_package(const std::string& in_last_line) {
    fail_waiting();
    const auto has = [&](auto holds) {
      return std::ranges::any_of(std::span(runs_).subspan(first_of_package_), holds);
    };
    const bool explained = has([](const GoRun& run) { return run.stopped && run.stopped->failed; });
    if (package_.empty() && !has([](const GoRun& run) { return !run.stopped; })) {
      package_ = in_last_line;
    }
    if (crash_ || (failed_ && !explained)) {
      add("*").stopped = {.failed = true,
                          .reason = crash_.value_or(unbuilt_ ? "its package could not be built"
                                                             : "go test says FAIL for its package"),
                          .excusable = !unbuilt_};
    }
    for (; first_of_package_ < runs_.size(); ++first_of_package_) {
      runs_[first_of_package_].package = package_;
    }
    any_failed_ = any_failed_ || failed_;
    failed_ = unbuilt_ = false;
    package_.clear();
    announced_.clear();
    crash_.reset();
  }

  std::vector<GoRun> runs_;
  std::size_t first_of_package_ = 0;
  std::string package_;
  std::string previous_;
  /// The benchmark whose name has been printed, but not yet its figures.
  std::optional<std::string> waiting_;
  /// The plain names that -v has printed, numbered from 1 in their order.
  std::map<std::string, std::size_t> announced_;
  std::size_t announcements_ = 0;
  /// The first line of a panic that nothing has outlived so far.
  std::optional<std::string> crash_;
  bool failed_ = false;
  bool unbuilt_ = false;
  bool any_failed_ = false;
};

}  // namespace

std::vector<GoRun> read_go_output(std::string_view output) {
  GoReader reader;
  for (const auto& line : text::split(text::replaced(output, "\r", "\n"), '\n')) {
    reader.read(line);
  }
  return std::move(reader).runs();
}

std::optional<std::string> go_output_as_json(std::string_view output) {
  const auto runs = read_go_output(output);
  std::set<std::string> suffixes;
  for (const auto& run : runs) {
    if (!run.stopped) {
      suffixes.insert(number_suffix(run.name));
    }
  }
  // A suffix that all share tells only of the machine.
  const auto common = suffixes.size() == 1 ? *suffixes.begin() : "";
  auto entries = json::Value::array();
  for (const auto& run : runs) {
    const auto name =
        run.name.substr(0, run.name.size() - (run.name.ends_with(common) ? common.size() : 0));
    json::Value entry{{"name", run.package.empty() ? name : run.package + "::" + name},
                      {"run_type", "iteration"}};
    const auto why = run.stopped.value_or(model::FailureOrSkip{.reason = "it reports no time"});
    if (run.seconds_per_call) {
      entry.update({{"iterations", run.iterations},
                    {"real_time", *run.seconds_per_call},
                    {"time_unit", "s"}});
    } else if (why.failed) {
      entry.update(
          {{"error_occurred", true}, {"error_message", why.reason}, {"unbuilt", !why.excusable}});
    } else {
      entry.update({{"skipped", true}, {"skip_message", why.reason}});
    }
    entries.push_back(std::move(entry));
  }
  return runs.empty() ? std::nullopt
                      : std::optional(json::dump(json::Value{{"benchmarks", entries}}));
}

}  // namespace rlbench::formats
