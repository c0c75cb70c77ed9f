#include "lib/github/event.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "lib/error/error.hpp"
#include "lib/json/fields.hpp"
#include "lib/json/read.hpp"
#include "lib/text/text.hpp"

namespace rlbench::github {
namespace {

constexpr auto name_them = "name the revisions: rlbench compare BASE HEAD";

git::CommitInfo commit_in(const json::Value& commit) {
  const auto person = [&](const std::string& role) {
    return git::Person{.name = json::text_at(commit, role + "/name"),
                       .email = json::text_at(commit, role + "/email"),
                       .username = json::text_at(commit, role + "/username")};
  };
  return {.id = json::text_at(commit, "id"),
          .message = json::text_at(commit, "message"),
          .time = json::text_at(commit, "timestamp"),
          .author = person("author"),
          .committer = person("committer")};
}

/// From "refs/heads/gh-readonly-queue/main/pr-12-<hash>".
std::optional<std::uint64_t> queued_number(const std::string& ref) {
  const auto start = ref.rfind("/pr-");
  const std::uint64_t number =
      start == std::string::npos ? 0 : std::strtoull(ref.substr(start + 4).c_str(), nullptr, 10);
  return number == 0 ? std::nullopt : std::optional(number);
}

void read_payload(const json::Value& payload, Event& event) {
  if (const auto url = json::text_at(payload, "repository/clone_url"); !url.empty()) {
    event.host.clone_url = url;
  }
  if (payload.contains("workflow_run")) {
    const auto& run = payload.at("workflow_run");
    event.head_sha = json::text_at(run, "head_sha");
    event.trigger = {.id = json::lenient<std::uint64_t>(run, "id"),
                     .event = json::text_at(run, "event"),
                     .conclusion = json::text_at(run, "conclusion"),
                     .head_repository = json::text_at(run, "head_repository/full_name"),
                     .head_branch = json::text_at(run, "head_branch")};
  } else if (payload.contains("pull_request")) {
    event.base_sha = json::text_at(payload, "pull_request/base/sha");
    event.head_sha = json::text_at(payload, "pull_request/head/sha");
    event.pull_request = json::lenient<std::uint64_t>(payload, "pull_request/number");
    for (const auto& label : json::at(payload, "pull_request/labels")) {
      event.labels.push_back(json::text_at(label, "name"));
    }
  } else if (payload.contains("merge_group")) {
    event.base_sha = json::text_at(payload, "merge_group/base_sha");
    event.head_sha = json::text_at(payload, "merge_group/head_sha");
    event.pull_request = queued_number(json::text_at(payload, "merge_group/head_ref"));
  } else {
    event.base_sha = json::text_at(payload, "before");
    event.head_sha = json::text_at(payload, "after");
    if (!json::text_at(payload, "head_commit/id").empty()) {
      event.head_commit = commit_in(payload.at("head_commit"));
    }
  }
}

/// What a push gives for the missing side of a new or a deleted branch.
bool is_null_hash(const std::string& hash) {
  return hash.find_first_not_of('0') == std::string::npos;
}

Event readable_event(const Context& context) {
  try {
    return read_event(context);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Event read_event(const Context& context) {
  Event event{.name = context.event_name,
              .host = {.clone_url = context.repository_page(),
                       .server_url = context.server_url,
                       .token = context.token}};
  try {
    read_payload(context.event_path.empty() ? json::Value() : json::read(context.event_path),
                 event);
  } catch (const Error& error) {
    throw Error(error.what(), "GITHUB_EVENT_PATH must name the file of the workflow's event");
  }
  return event;
}

bool is_about_a_change(const Context& context) {
  const auto& name = context.event_name;
  return name == "pull_request" || name == "merge_group" || name == "push";
}

git::Change change_of(const Context& context) {
  const auto event = read_event(context);
  if (!is_about_a_change(context)) {
    throw Error(fmt::format("BASE is required for the event '{}': only pull_request, merge_group "
                            "and push give the revisions",
                            event.name),
                name_them);
  }
  if (!is_hash(event.base_sha) || !is_hash(event.head_sha)) {
    throw Error(fmt::format("the {} event in GITHUB_EVENT_PATH lacks the hashes of base and head",
                            event.name),
                name_them);
  }
  if (is_null_hash(event.head_sha)) {
    throw Error("this push deleted a branch, so it has no head",
                "give the job 'if: ${{ !github.event.deleted }}'");
  }
  return {.base = is_null_hash(event.base_sha) ? "" : event.base_sha,
          .head = event.head_sha,
          .from_merge_base = event.name == "pull_request" && !is_null_hash(event.base_sha),
          .host = event.host};
}

formats::RunMetadata metadata_of(const Context& context, const model::Comparison& comparison) {
  const auto event = readable_event(context);
  formats::RunMetadata metadata{.run_id = context.run_id};
  if (event.pull_request && event.name != "merge_group") {
    metadata.pull_request = event.pull_request;
    // Actions checks out a merge of its own making, which stands for the pull request's head.
    if (!event.head_sha.empty() && comparison.sha.head.value_or(context.sha) == context.sha) {
      metadata.pull_request_head = event.head_sha;
    }
  } else if (context.ref.starts_with("refs/pull/")) {
    metadata.pull_request =
        text::to_number<std::uint64_t>(text::split(context.ref + "/0", '/').at(2));
  }
  return metadata;
}

model::Comparison unjudged(const Context& context, const std::string& device) {
  const auto event = readable_event(context);
  const auto known = [](const std::string& hash) {
    return is_null_hash(hash) ? std::nullopt : std::optional(hash);
  };
  const auto& head = event.pull_request ? event.head_sha : context.sha;
  model::Comparison comparison{
      .sha = {.base = known(event.base_sha), .head = known(head)},
      .device = device,
      .warnings = {"rlbench stopped before it could judge anything; the job's log says why"}};
  if (comparison.sha.base && comparison.sha.head) {
    comparison.arguments = {event.base_sha + "..." + head};
  }
  return comparison;
}

bool is_hash(const std::string& text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace rlbench::github
