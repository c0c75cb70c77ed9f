#pragma once

#include <string>
#include <string_view>

#include "lib/error/error.hpp"
#include "lib/github/context.hpp"
#include "lib/github/http.hpp"
#include "lib/json/fields.hpp"
#include "lib/progress/progress.hpp"

namespace rlbench::github {

/// One repository's REST API at $GITHUB_API_URL. $GITHUB_TOKEN goes to no other server.
/// An `action` completes "cannot ...".
class Api {
 public:
  /// `repository` is OWNER/NAME, or empty for $GITHUB_REPOSITORY. Sends nothing.
  Api(const Context& context, const std::string& repository, progress::Progress& progress);

  /// The URL of a `path` that starts at the repository: "/pulls/1".
  [[nodiscard]] std::string url(std::string_view path) const;

  /// Sends a request once.
  [[nodiscard]] Response send(const std::string& method, std::string url,
                              const std::string& body = {}) const;

  /// Waits until a failed request is worth sending again. False when the answer is final. Throws
  /// an Error after too many tries, or rather than wait too long.
  [[nodiscard]] bool wait_to_retry(const Response& response, int earlier_failures,
                                   std::string_view action);

  [[nodiscard]] json::Value pull_request(std::uint64_t number);

  /// The items of every page of the list at `url`.
  [[nodiscard]] json::Value get_all(const std::string& url, std::string_view action);

  /// Whose token it is. GitHub does not say for that of Actions, or of an app.
  [[nodiscard]] std::string login();

  /// The Error that quotes a refusal. `denied_hint` is its hint when a permission is missing.
  [[nodiscard]] Error refusal(const Response& response, std::string_view action,
                              const std::string& denied_hint = {}) const;

 private:
  [[nodiscard]] Response get_with_retries(const std::string& url, std::string_view action);
  [[nodiscard]] json::Value content_of(const Response& response, std::string_view action) const;
  [[nodiscard]] std::string on_our_server(const std::string& url) const;
  [[nodiscard]] std::string describe(const Response& response) const;

  std::string repository_;
  std::string root_;
  std::string token_;
  progress::Progress* progress_;
  double waited_seconds_ = 0;
};

/// The URL that a Link header marks as next; empty when there is none.
[[nodiscard]] std::string next_page(std::string_view link_header);

}  // namespace rlbench::github
