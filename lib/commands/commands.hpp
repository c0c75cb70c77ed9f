#pragma once

// One function for each subcommand. In: its options, as apps/rlbench parsed them, and a Context.
// Out: text, through the context, and the exit status. Whatever keeps a command from doing its job
// is thrown as an Error. compare.cpp reads as the whole pipeline does.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/config/policy.hpp"
#include "lib/config/selection.hpp"
#include "lib/devices/assignment.hpp"
#include "lib/github/context.hpp"
#include "lib/init/templates.hpp"
#include "lib/progress/progress.hpp"
#include "lib/report/markdown.hpp"
#include "lib/report/terminal.hpp"
#include "lib/suite/suite.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::commands {

inline constexpr int exit_passed = 0;
inline constexpr int exit_gate_failed = 1;
inline constexpr int exit_not_judged = 2;
inline constexpr int exit_interrupted = 130;

/// The surroundings in which a command runs.
struct Context {
  github::Context github;
  progress::Progress& progress;  // NOLINT(*-avoid-const-or-ref-data-members)
  report::Style style;
  /// Writes to standard output, and reports an error that does not end the command.
  std::function<void(std::string_view)> print;
  std::function<void(std::string_view)> print_error;

  /// Prints one line, in which nothing is obeyed by a terminal or by GitHub.
  void say(std::string_view line) const { print(text::printable(line) + '\n'); }
};

/// Which benchmarks run, where and for how long.
struct BenchmarkOptions {
  config::Selection selection;
  devices::DeviceFlags devices;
  double timeout_seconds = suite::RunOptions{}.timeout_seconds;
  std::optional<double> budget_seconds;

  [[nodiscard]] suite::RunOptions run_options() const {
    return {.assignment = devices::assign(devices), .timeout_seconds = timeout_seconds};
  }
};

/// What compare and bisect share.
struct RevisionOptions {
  Sides<std::string> names;
  BenchmarkOptions benchmarks;
  config::PolicyFlags policy;
  /// A side or a revision; empty for each revision's own.
  std::string benchmarks_from;
  /// The flags that a report repeats in the commands that it suggests, as they were typed.
  std::vector<std::string> typed_flags;
};

struct CompareOptions : RevisionOptions {
  /// Two commands to compare in place of revisions, and their kind of suite.
  Sides<std::string> runs;
  std::string kind = "command";
  std::string statistic = "ops";
  std::filesystem::path output;
  std::filesystem::path record;
  bool profile = false;
  report::Layout layout;
  std::string accept_label = "accept-slowdown";
};
[[nodiscard]] int compare(const CompareOptions& options, const Context& context);

struct BisectOptions : RevisionOptions {
  bool all_parents = false;
};
[[nodiscard]] int bisect(const BisectOptions& options, const Context& context);

/// The options of run, and those of list, which saves nothing.
struct OneRevisionOptions {
  std::string revision;
  BenchmarkOptions benchmarks;
  std::filesystem::path json;
};
[[nodiscard]] int run(const OneRevisionOptions& options, const Context& context);
[[nodiscard]] int list(const OneRevisionOptions& options, const Context& context);

struct ReportOptions {
  std::vector<std::filesystem::path> folders;
  std::string format = "table";
  report::Layout layout;
  bool gate = false;
};
[[nodiscard]] int report(const ReportOptions& options, const Context& context);

struct CommentOptions {
  std::vector<std::filesystem::path> folders;
  report::Layout layout;
  std::string repository;
  std::optional<int> pull_request;
  std::string author;
  bool dry_run = false;
};
[[nodiscard]] int comment(const CommentOptions& options, const Context& context);

struct HistoryOptions {
  std::filesystem::path file;
  std::filesystem::path directory;
  bool replace_dashboard = false;
  std::string suite;
  std::string commit;
  std::string threshold = "200%";
  bool fail_on_alert = false;
  bool comment_on_alert = false;
  std::vector<std::string> cc;
  std::optional<int> max_count;
  bool push = false;
  std::string branch = "gh-pages";
  std::string repository;
  std::string author;
};
[[nodiscard]] int add_to_history(const HistoryOptions& options, const Context& context);

struct InitOptions {
  std::string action{init::placeholder_action};
  bool check = false;
};
[[nodiscard]] int init(const InitOptions& options, const Context& context);

struct DoctorOptions {
  std::optional<double> budget_seconds;
  /// The doctor starts copies of itself: as the worker that it measures, and to ask for GPUs.
  bool serve = false;
  bool gpus = false;
};
[[nodiscard]] int doctor(const DoctorOptions& options, const Context& context);

struct CacheOptions {
  bool clear = false;
  bool results_too = false;
};
[[nodiscard]] int cache(const CacheOptions& options, const Context& context);

/// The steps of action.yml that need to know rlbench's files.
struct ActionOptions {
  /// An output folder in which to record that nothing was judged on `device`.
  std::filesystem::path unjudged;
  std::string device = "cpu";
  /// A file that is as old as the job. Builds that were last used before it are deleted.
  std::filesystem::path started;
};
[[nodiscard]] int action_step(const ActionOptions& options, const Context& context);

}  // namespace rlbench::commands
