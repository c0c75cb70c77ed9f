#include "lib/github/event.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "lib/error/error.hpp"
#include "lib/github/fields.hpp"
#include "lib/results/json_file.hpp"

namespace rlbench::github {
namespace {

using nlohmann::json;

constexpr auto name_them = "name the revisions: rlbench compare BASE HEAD";

std::string server_url() {
  auto url = process::variable("GITHUB_SERVER_URL");
  url.erase(url.find_last_not_of('/') + 1);
  return url;
}

revision::Details details_in(const json& commit) {
  const auto person = [&](const std::string& role) {
    return revision::Person{.name = text_at(commit, role + "/name"),
                            .email = text_at(commit, role + "/email"),
                            .username = text_at(commit, role + "/username")};
  };
  return {.id = text_at(commit, "/id"),
          .message = text_at(commit, "/message"),
          .time = text_at(commit, "/timestamp"),
          .author = person("/author"),
          .committer = person("/committer")};
}

/// From "refs/heads/gh-readonly-queue/main/pr-12-<hash>".
std::optional<std::uint64_t> queued_number(const std::string& ref) {
  const auto start = ref.rfind("/pr-");
  const std::uint64_t number =
      start == std::string::npos ? 0 : std::strtoull(ref.substr(start + 4).c_str(), nullptr, 10);
  return number == 0 ? std::nullopt : std::optional(number);
}

void read_payload(const json& payload, Event& event) {
  event.clone_url = text_at(payload, "/repository/clone_url");
  if (payload.contains("workflow_run")) {
    const auto& run = payload.at("workflow_run");
    event.head_sha = text_at(run, "/head_sha");
    event.trigger = {.id = number_at(run, "/id"),
                     .event = text_at(run, "/event"),
                     .conclusion = text_at(run, "/conclusion"),
                     .head_repository = text_at(run, "/head_repository/full_name"),
                     .head_branch = text_at(run, "/head_branch")};
  } else if (payload.contains("pull_request")) {
    event.base_sha = text_at(payload, "/pull_request/base/sha");
    event.head_sha = text_at(payload, "/pull_request/head/sha");
    event.pull_request = number_at(payload, "/pull_request/number");
    for (const auto& label : field(payload, "/pull_request/labels")) {
      event.labels.push_back(text_at(label, "/name"));
    }
  } else if (payload.contains("merge_group")) {
    event.base_sha = text_at(payload, "/merge_group/base_sha");
    event.head_sha = text_at(payload, "/merge_group/head_sha");
    event.pull_request = queued_number(text_at(payload, "/merge_group/head_ref"));
  } else {
    event.base_sha = text_at(payload, "/before");
    event.head_sha = text_at(payload, "/after");
    if (!text_at(payload, "/head_commit/id").empty()) {
      event.head_commit = details_in(payload.at("head_commit"));
    }
  }
}

/// What a push gives for the missing side of a new or a deleted branch.
bool is_null_hash(const std::string& hash) {
  return hash.find_first_not_of('0') == std::string::npos;
}

}  // namespace

bool inside_actions() { return process::variable("GITHUB_ACTIONS") == "true"; }

Event current_event() {
  Event event{.name = process::variable("GITHUB_EVENT_NAME")};
  if (const auto file = process::variable("GITHUB_EVENT_PATH"); !file.empty()) {
    try {
      read_payload(results::parse_json(results::read_json_text(file), file), event);
    } catch (const Error& error) {
      throw Error(error.what(), "GITHUB_EVENT_PATH must name the file of the workflow's event");
    }
  }
  return event;
}

revision::Change change_of(const Event& event) {
  if (event.name != "pull_request" && event.name != "merge_group" && event.name != "push") {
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
          .host = host_of(event)};
}

revision::Host host_of(const Event& event) {
  return {.clone_url = event.clone_url.empty() ? repository_page() : event.clone_url,
          .server_url = server_url()};
}

std::string repository_page(const std::string& repository) {
  const auto server = server_url();
  const auto name = repository.empty() ? process::variable("GITHUB_REPOSITORY") : repository;
  return server.empty() || name.empty() ? "" : fmt::format("{}/{}", server, name);
}

bool is_hash(const std::string& text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace rlbench::github
