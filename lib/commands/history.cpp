#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "lib/commands/commands.hpp"
#include "lib/formats/result_file.hpp"
#include "lib/github/comment_thread.hpp"
#include "lib/github/event.hpp"
#include "lib/github/job.hpp"
#include "lib/history/alert.hpp"
#include "lib/history/store.hpp"
#include "lib/project/project.hpp"
#include "lib/text/text.hpp"

namespace rlbench::commands {
namespace {

using Checkout = std::optional<git::Git>;

double threshold_of(const HistoryOptions& options) {
  const double pct = config::parse_percent(options.threshold, "--alert-threshold");
  if (pct < 100) {
    throw Error(
        fmt::format("--alert-threshold {} would alert on unchanged speed", options.threshold),
        "it is the previous speed over this one: 200% means halved, and 105% is 5% slower");
  }
  return pct;
}

git::CommitInfo commit_of(const HistoryOptions& options, const model::SavedFile& saved,
                          const github::Event& event, const Checkout& checkout,
                          const Context& context) {
  auto name =
      options.commit.empty() ? saved.commit_id.value_or(context.github.sha) : options.commit;
  name = name.empty() ? "HEAD" : name;
  const auto known = checkout ? git::commit_info(*checkout, name) : std::nullopt;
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
      git::CommitInfo{.id = id,
                      .time = fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(
                                                           std::chrono::system_clock::now()))});
}

history::CommitResults results_to_add(const HistoryOptions& options, const github::Event& event,
                                      const Checkout& checkout, const Context& context) {
  if (options.suite.empty() || options.directory.empty() || options.max_count.value_or(1) < 1) {
    throw Error("--name and --dir cannot be empty, nor --max-count below 1",
                "see 'rlbench history add --help'");
  }
  const auto saved = formats::read_results(options.file);
  if (saved.benchmarks.empty()) {
    throw Error(fmt::format("'{}' holds no benchmarks", options.file.string()),
                "check the run that wrote it: a benchmark that fails is left out");
  }
  auto page = context.github.repository_page(options.repository);
  if (page.empty() && checkout) {
    page = git::web_url(checkout->query({"config", "remote.origin.url"}).value_or(""));
  }
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {.suite = options.suite,
          .commit = commit_of(options, saved, event, checkout, context),
          .repository_url = page,
          .date = std::chrono::duration_cast<std::chrono::milliseconds>(now).count(),
          .dirty = saved.dirty,
          .benchmarks = saved.benchmarks,
          .new_name_of =
              config::renamer(project::nearby_config().value_or(config::Config{}).policy.aliases),
          .max_count = options.max_count.transform(
              [](int count) { return static_cast<std::size_t>(count); })};
}

}  // namespace

int add_to_history(const HistoryOptions& options, const Context& context) {
  const history::Place place{.directory = options.directory,
                             .replace_dashboard = options.replace_dashboard};
  const double threshold = threshold_of(options);
  const auto mentions = history::parse_mentions(options.cc);
  const auto event = github::read_event(context.github);
  const auto checkout = git::nearby_checkout();
  const auto results = results_to_add(options, event, checkout, context);
  // A missing token shows on the first run, and not on the day of the first alert.
  auto api = options.comment_on_alert
                 ? std::optional(github::Api(context.github, options.repository, context.progress))
                 : std::nullopt;

  const auto addition =
      options.push ? history::add_on_branch(git::Mirror(cache::Cache::open(), checkout, event.host),
                                            options.branch, place, results, context.progress)
                   : history::add_in_folder(place, results);
  context.say(fmt::format("{} {} in '{}'{}, which has {}.",
                          addition.replaced ? "Replaced" : "Added", results.commit.id.substr(0, 7),
                          results.suite, options.push ? " on " + options.branch : "",
                          text::counted(addition.runs, "run")));
  for (const auto& line : addition.uncompared) {
    context.say("Not compared: " + line);
  }
  if (std::ranges::any_of(mentions, [](const std::string& name) { return name.contains('/'); }) &&
      options.author.empty()) {
    context.progress.note("A team in --cc is notified only by a GitHub App's or a user's token");
  }
  const auto alerts = history::alerts(addition, threshold);
  if (alerts.empty()) {
    return exit_passed;
  }
  for (const auto& alert : alerts) {
    const auto text = "Alert: " + history::alert_text(alert);
    context.print(context.github.inside_actions
                      ? github::annotation(options.fail_on_alert ? "error" : "warning", text)
                      : text::printable(text) + '\n');
  }
  const auto markdown = history::alert_markdown(results, addition, threshold, mentions);
  github::add_to_summary(context.github, markdown, context.progress);
  if (api) {
    const github::Marker marker{.key = github::key_for(results.suite), .head = results.commit.id};
    context.say(
        github::upsert_comment(*api, github::on_commit(*api, results.commit.id),
                               {.body = markdown + github::marker_text(marker), .marker = marker},
                               options.author, [](const auto&, const auto&) { return false; }));
  }
  return options.fail_on_alert ? exit_gate_failed : exit_passed;
}

}  // namespace rlbench::commands
