#include <fmt/chrono.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <memory>

#include "apps/rlbench/console.hpp"
#include "apps/rlbench/subcommands.hpp"
#include "lib/github/conversation.hpp"
#include "lib/github/event.hpp"
#include "lib/github/job.hpp"
#include "lib/history/alert.hpp"
#include "lib/history/store.hpp"
#include "lib/progress/display.hpp"
#include "lib/progress/printable.hpp"
#include "lib/project/project.hpp"
#include "lib/results/read.hpp"

namespace rlbench::cli {
namespace {

using Checkout = std::optional<revision::Git>;

struct Options {
  std::filesystem::path file;
  history::Place place;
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

double threshold_of(const Options& options) {
  const double pct = suite::parse_percent(options.threshold, "--alert-threshold");
  if (pct < 100) {
    throw Error(
        fmt::format("--alert-threshold {} would alert on unchanged speed", options.threshold),
        "it is the previous speed over this one: 200% means halved, and 105% is 5% slower");
  }
  return pct;
}

revision::Details commit_of(const Options& options, const results::SavedFile& saved,
                            const github::Event& event, const Checkout& checkout) {
  auto name = options.commit.empty() ? saved.commit_id.value_or(process::variable("GITHUB_SHA"))
                                     : options.commit;
  name = name.empty() ? "HEAD" : name;
  const auto known = checkout ? revision::details_of(*checkout, name) : std::nullopt;
  const auto id = known ? known->id : name;
  if (!known && id.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(fmt::format("cannot tell which commit '{}' measured: '{}' is no commit here",
                            options.file.string(), name),
                "give --commit with a revision or a whole hash");
  }
  if (event.head_commit && event.head_commit->id == id) {
    return *event.head_commit;
  }
  return known.value_or(
      revision::Details{.id = id,
                        .time = fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(
                                                             std::chrono::system_clock::now()))});
}

history::Entry entry_of(const Options& options, const github::Event& event,
                        const Checkout& checkout) {
  if (options.suite.empty() || options.place.directory.empty() ||
      options.max_count.value_or(1) < 1) {
    throw Error("--name and --dir cannot be empty, nor --max-count below 1",
                "see 'rlbench history add --help'");
  }
  const auto saved = results::read(options.file);
  if (saved.benchmarks.empty()) {
    throw Error(fmt::format("'{}' holds no benchmarks", options.file.string()),
                "check the run that wrote it: a benchmark that fails is left out");
  }
  auto page = github::repository_page(options.repository);
  if (page.empty() && checkout) {
    page = revision::web_url(checkout->query({"config", "remote.origin.url"}).value_or(""));
  }
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {.suite = options.suite,
          .commit = commit_of(options, saved, event, checkout),
          .repository_url = page,
          .date = std::chrono::duration_cast<std::chrono::milliseconds>(now).count(),
          .benchmarks = saved.benchmarks,
          .aliases = project::nearby_config().value_or(suite::Config{}).policy.aliases,
          .max_count = options.max_count.transform(
              [](int count) { return static_cast<std::size_t>(count); })};
}

std::string line(const std::string& text) { return progress::printable(text) + '\n'; }

int add(const Options& options) {
  const auto progress = progress::on_stderr();
  const double threshold = threshold_of(options);
  const auto mentions = history::parse_mentions(options.cc);
  const auto event = github::current_event();
  const auto checkout = revision::nearby_checkout();
  const auto entry = entry_of(options, event, checkout);
  // A missing token shows on the first run, and not on the day of the first alert.
  auto api = options.comment_on_alert ? std::optional(github::Api(options.repository, *progress))
                                      : std::nullopt;

  const auto addition =
      options.push ? history::add_on_branch(revision::Mirror(revision::Cache::open(), checkout,
                                                             github::host_of(event)),
                                            options.branch, options.place, entry, *progress)
                   : history::add_in_folder(options.place, entry);
  print(line(fmt::format("{} {} in '{}'{}, which has {} run{}.",
                         addition.replaced ? "Replaced" : "Added", entry.commit.id.substr(0, 7),
                         entry.suite, options.push ? " on " + options.branch : "", addition.runs,
                         addition.runs == 1 ? "" : "s")));
  const auto alerts = history::alerts(addition, threshold);
  if (alerts.empty()) {
    return exit_passed;
  }
  for (const auto& alert : alerts) {
    const auto text = "Alert: " + history::alert_text(alert);
    print(github::inside_actions()
              ? github::annotation(options.fail_on_alert ? "error" : "warning", text)
              : line(text));
  }
  const auto markdown = history::alert_markdown(entry, addition, threshold, mentions);
  github::summarise(markdown, *progress);
  if (api) {
    const github::Marker marker{.key = github::key_for(entry.suite), .head = entry.commit.id};
    print(line(
        github::keep_comment(*api, github::on_commit(*api, entry.commit.id),
                             {.body = markdown + github::marker_text(marker), .marker = marker},
                             options.author, [](const auto&, const auto&) { return false; })));
  }
  return options.fail_on_alert ? exit_gate_failed : exit_passed;
}

}  // namespace

Action define_history(CLI::App& command) {
  const auto options = std::make_shared<Options>();
  constexpr auto examples =
      "Examples:\n"
      "  rlbench history add run.json --dir bench --name CPU              in a local folder\n"
      "  rlbench history add run.json --dir dev/bench --name CPU --push   on origin's gh-pages";
  command.footer(examples);
  command.require_subcommand(1);
  auto& adding = *command.add_subcommand("add", "Add one commit's results to data.js");
  adding.footer(examples);
  adding
      .add_option("FILE", options->file,
                  "From 'rlbench run --json', pytest-benchmark or Google Benchmark")
      ->type_name("")
      ->required();
  adding.add_option("--dir", options->place.directory, "The folder of data.js and the dashboard")
      ->type_name("DIR")
      ->required();
  adding.add_option("--name", options->suite, "The series to add to")
      ->type_name("SUITE")
      ->required();
  adding.add_option("--commit", options->commit, "What was measured (default: as FILE says)")
      ->type_name("REV");
  adding
      .add_option("--alert-threshold", options->threshold,
                  "Alert when previous / current ops is above it (default 200%)")
      ->type_name("PERCENT");
  adding.add_flag("--fail-on-alert", options->fail_on_alert, "Exit with 1 after an alert");
  adding.add_flag("--comment-on-alert", options->comment_on_alert,
                  "Put an alert in a comment on the commit");
  adding.add_option("--cc", options->cc, "The users and teams that it mentions, with commas")
      ->type_name("LIST")
      ->allow_extra_args(false);
  adding
      .add_option("--repo", options->repository,
                  "The commit's repository (default: GITHUB_REPOSITORY)")
      ->type_name("OWNER/NAME");
  adding
      .add_option("--author", options->author,
                  "Whose token it is, if it is a GitHub App's: NAME[bot]")
      ->type_name("LOGIN");
  adding.add_option("--max-count", options->max_count, "Keep only the series' latest runs")
      ->type_name("N");
  auto* push = adding.add_flag("--push", options->push,
                               "DIR is on a branch of origin: commit and push there");
  adding.add_option("--branch", options->branch, "That branch (default gh-pages)")
      ->type_name("NAME")
      ->needs(push);
  adding.add_flag("--replace-dashboard", options->place.replace_dashboard,
                  "Write index.html even if there is one");
  return [options] { return add(*options); };
}

}  // namespace rlbench::cli
