#include "lib/github/comment_thread.hpp"

#include <fmt/format.h>

#include <span>
#include <utility>
#include <vector>

#include "lib/json/fields.hpp"
#include "lib/text/text.hpp"

namespace rlbench::github {
namespace {

struct Found {
  std::string url;
  Comment comment;
};

bool same_login(const std::string& a, const std::string& b) {
  return !a.empty() && text::lower(a) == text::lower(b);
}

/// Oldest first.
std::vector<Found> find_ours(Api& api, const CommentThread& thread, const Marker& own,
                             const std::string& author) {
  std::vector<Found> ours;
  for (const auto& item : api.get_all(thread.list_url, "read the comments of " + thread.name)) {
    const auto body = json::text_at(item, "body");
    const auto marker = marker_in(body);
    const auto id = json::lenient<std::uint64_t>(item, "id");
    if (id && marker && same_place(*marker, own) &&
        same_login(json::text_at(item, "user/login"), author)) {
      ours.push_back({.url = thread.comment_url + std::to_string(*id),
                      .comment = {.body = body, .marker = *marker}});
    }
  }
  return ours;
}

std::string payload(const Comment& comment) {
  return json::dump(json::Value{{"body", comment.body}});
}

/// Jobs that post at the same moment each come here, and agree: the oldest comment stays and gets
/// the latest report. Returns the answer to the edit, or a 200 when none was needed.
Response keep_oldest(const Api& api, std::span<const Found> ours, const Comment& latest) {
  auto response = ours.front().comment.body == latest.body
                      ? Response{.status = 200}
                      : api.send("PATCH", ours.front().url, payload(latest));
  if (response.ok()) {
    for (const auto& spare : ours.subspan(1)) {
      static_cast<void>(api.send("DELETE", spare.url));  // Otherwise the next run will.
    }
  }
  return response;
}

const Comment& latest_of(const Comment& ours, std::span<const Found> found,
                         const Supersedes& supersedes) {
  const Comment* latest = &ours;
  for (const auto& each : found) {
    if (supersedes(each.comment.marker, latest->marker)) {
      latest = &each.comment;
    }
  }
  return *latest;
}

}  // namespace

CommentThread on_pull_request(const Api& api, std::uint64_t number) {
  return {.name = fmt::format("pull request {}", number),
          .list_url = api.url(fmt::format("/issues/{}/comments", number)),
          .comment_url = api.url("/issues/comments/"),
          .denied_hint =
              "the token is read-only. The job needs 'permissions: pull-requests: write', which "
              "pull requests from forks and Dependabot never get. Use the two-stage set-up for "
              "those: upload the output folder as an artifact, and run 'rlbench comment' in a "
              "second workflow, on workflow_run (see docs/github-actions.md)"};
}

CommentThread on_commit(const Api& api, const std::string& hash) {
  return {.name = "commit " + hash.substr(0, 7),
          .list_url = api.url(fmt::format("/commits/{}/comments", hash)),
          .comment_url = api.url("/comments/"),
          .denied_hint = "the job needs 'permissions: contents: write'"};
}

std::string upsert_comment(Api& api, const CommentThread& thread, const Comment& comment,
                           std::string author, const Supersedes& supersedes) {
  if (author.empty()) {
    author = api.login();
  }
  const auto action = "comment on " + thread.name;
  const auto done = [&](bool is_new) {
    return fmt::format("{} the comment on {}.", is_new ? "Posted" : "Updated", thread.name);
  };
  bool sent = false;
  bool posted = false;
  // Every write is decided on a fresh listing: a POST that failed may have landed, and another job
  // may have written while this one waited.
  for (int failures = 0;;) {
    const auto ours = find_ours(api, thread, comment.marker, author);
    if (ours.empty() && posted) {  // The listing lags behind.
      return done(true);
    }
    const auto& latest = latest_of(comment, ours, supersedes);
    const auto response = ours.empty() ? api.send("POST", thread.list_url, payload(comment))
                                       : keep_oldest(api, ours, latest);
    sent = sent || ours.empty();
    if (!response.ok()) {
      const bool just_deleted = response.status == 404 && failures == 0;
      if (!just_deleted && !api.wait_to_retry(response, failures, action)) {
        throw api.refusal(response, action, thread.denied_hint);
      }
      ++failures;
      continue;
    }
    if (!ours.empty()) {
      return &latest == &comment
                 ? done(sent)
                 : fmt::format("Left the comment on {} as it is: it has a newer report.",
                               thread.name);
    }
    posted = true;
    const auto login =
        json::text_at(json::Value::parse(response.body, nullptr, false), "user/login");
    if (!login.empty() && !same_login(login, author)) {
      return fmt::format("{} To edit it next time, give --author '{}'.", done(true), login);
    }
  }
}

}  // namespace rlbench::github
