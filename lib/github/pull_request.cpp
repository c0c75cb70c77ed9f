#include "lib/github/pull_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lib/json/fields.hpp"
#include "lib/model/pass_fail.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::github {
namespace {

using model::Run;

constexpr auto untrusted_hint =
    "nothing was posted. An artifact is written by the pull request's own code; check that the "
    "workflow downloads those of github.event.workflow_run.id";

/// Empty when it is unknown.
std::string common_head(std::span<const Run> runs, const Event& event) {
  std::set<std::string> heads;
  for (const auto& run : runs) {
    if (event.trigger && (run.head != event.head_sha || !is_hash(run.head))) {
      throw Error(fmt::format("the results are of head '{}', but the workflow run was of '{}'",
                              text::shortened(run.head, 64), event.head_sha),
                  untrusted_hint);
    }
    if (is_hash(run.head)) {
      heads.insert(run.head);
    }
  }
  if (heads.size() > 1) {
    throw Error(fmt::format("the folders are of different heads, {} and {}", *heads.begin(),
                            *heads.rbegin()),
                "one comment is about one commit; give the folders of one workflow run");
  }
  return heads.empty() ? "" : *heads.begin();
}

/// Whether the pull request still has the head that the triggering run measured. Throws an Error
/// when it is another pull request altogether.
bool is_current(Api& api, std::uint64_t number, const Event::Trigger& trigger,
                const std::string& head) {
  const auto pull = api.pull_request(number);
  const auto differ = [&](const std::string& ours, const std::string& pointer) {
    const auto theirs = json::text_at(pull, pointer);
    return !ours.empty() && !theirs.empty() && ours != theirs;
  };
  if ((!trigger.event.empty() && trigger.event != "pull_request") ||
      differ(trigger.head_repository, "head/repo/full_name") ||
      differ(trigger.head_branch, "head/ref")) {
    throw Error(fmt::format("pull request {} is not the one that the workflow run was for", number),
                untrusted_hint);
  }
  return json::text_at(pull, "head/sha") == head;
}

}  // namespace

Comment report_comment(std::span<const Run> runs, report::Layout layout, const Event& event,
                       const std::string& job) {
  Marker marker{.key = key_for(layout.title),
                .head = common_head(runs, event),
                .job = job.empty() || event.trigger ? "" : key_for(job)};
  for (const auto& run : runs) {
    marker.run = std::max(marker.run, run.run_id.value_or(0));
  }
  if (event.trigger) {
    marker.run = event.trigger->id.value_or(0);
    const auto& conclusion = event.trigger->conclusion;
    const auto explains_it = [](const Run& run) {
      return !passed(run.comparison) || why_unjudged(run.comparison);
    };
    if (!conclusion.empty() && conclusion != "success" && std::ranges::none_of(runs, explains_it)) {
      layout.caveat = "A job of the run failed, so results may be missing";
    }
  }
  const auto last_line = marker_text(marker);
  layout.max_bytes = max_comment_bytes - last_line.size();
  return {.body = report::markdown(runs, layout) + last_line, .marker = marker};
}

std::uint64_t pull_request_of(std::span<const Run> runs, const Event& event) {
  if (event.pull_request && event.name != "merge_group") {
    return *event.pull_request;
  }
  std::set<std::uint64_t> numbers;
  for (const auto& run : runs) {
    if (run.pull_request) {
      numbers.insert(*run.pull_request);
    }
  }
  if (numbers.size() != 1) {
    throw Error(numbers.empty() ? "neither the event nor metadata.json names a pull request"
                                : "the folders name different pull requests",
                "give --pr N");
  }
  return *numbers.begin();
}

std::string post_report(Api& api, std::uint64_t number, const Comment& comment,
                        const std::string& author, const Event& event) {
  if (event.trigger && !is_current(api, number, *event.trigger, event.head_sha)) {
    return fmt::format("Posted nothing: {} is not the head of pull request {}.",
                       event.head_sha.substr(0, 7), number);
  }
  const auto supersedes = [&](const Marker& theirs, const Marker& ours) {
    const bool later_run = ours.run != 0 && theirs.run > ours.run;
    if (theirs.head == ours.head || theirs.head.empty() || ours.head.empty()) {
      return later_run;
    }
    const auto head = json::text_at(api.pull_request(number), "head/sha");
    if (head == ours.head || head == theirs.head) {
      return head == theirs.head;
    }
    // Both are out of date. Without proof that ours is the later, theirs stays.
    return theirs.run == 0 || theirs.run >= ours.run;
  };
  return upsert_comment(api, on_pull_request(api, number), comment, author, supersedes);
}

}  // namespace rlbench::github
