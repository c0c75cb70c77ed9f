#include "lib/github/api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <utility>

#include "lib/github/retry.hpp"
#include "lib/process/interrupt.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::github {
namespace {

constexpr int max_tries = 5;
/// For all requests together.
constexpr double max_wait_seconds = 15 * 60;
constexpr int max_redirects = 3;
/// GitHub stops a conversation at 2,500 comments.
constexpr int max_pages = 200;

bool is_repository(const std::string& text) {
  const auto parts = text::split(text, '/');
  const auto is_name = [](const std::string& part) {
    return part != "." && part != ".." && text::is_plain(part, "-_.");
  };
  return parts.size() == 2 && std::ranges::count(text, '/') == 1 &&
         std::ranges::all_of(parts, is_name);
}

std::string root_url(const std::string& root) {
  if (root.empty()) {
    return "https://api.github.com";
  }
  if (!root.starts_with("https://") && !root.starts_with("http://")) {
    throw Error(fmt::format("GITHUB_API_URL is '{}', which is not a web address",
                            text::without_credentials(root)),
                "write it like https://api.github.com");
  }
  return root;
}

std::string checked_token(const std::string& text) {
  if (text.empty()) {
    throw Error("GITHUB_TOKEN is not set",
                "in a workflow, give the step 'env: GITHUB_TOKEN: ${{ github.token }}'");
  }
  if (!std::ranges::all_of(text, [](unsigned char letter) { return std::isgraph(letter) != 0; })) {
    throw Error("GITHUB_TOKEN holds spaces or control characters", "set it to the token alone");
  }
  return text;
}

}  // namespace

Api::Api(const Context& context, const std::string& repository, progress::Progress& progress)
    : repository_(repository.empty() ? context.repository : repository),
      root_(root_url(context.api_url)),
      token_(checked_token(context.token)),
      progress_(&progress) {
  if (!is_repository(repository_)) {
    throw Error(repository_.empty() ? "the repository is unknown: GITHUB_REPOSITORY is not set"
                                    : fmt::format("'{}' is not a repository's name", repository_),
                "give --repo OWNER/NAME");
  }
}

std::string Api::url(std::string_view path) const {
  return fmt::format("{}/repos/{}{}", root_, repository_, path);
}

std::string Api::on_our_server(const std::string& url) const {
  const auto origin = root_.substr(0, root_.find('/', root_.find("://") + 3));
  if (url.starts_with('/')) {
    return origin + url;
  }
  if (!url.starts_with(origin + '/')) {
    throw Error(
        fmt::format("GitHub's answer leads to another server: {}", text::without_credentials(url)),
        "the token is sent only to GITHUB_API_URL; check that variable");
  }
  return url;
}

Response Api::send(const std::string& method, std::string url, const std::string& body) const {
  HttpRequest request{
      .method = method,
      .url = std::move(url),
      .headers = {"Accept: application/vnd.github+json", "Content-Type: application/json",
                  std::string("User-Agent: rlbench/") + RLBENCH_VERSION,
                  "Expect:", "Authorization: Bearer " + token_},
      .body = body};
  // A repository that was renamed redirects.
  for (int redirects = 0;; ++redirects) {
    auto response = perform(request);
    const auto location = response.header("location");
    if (response.status / 100 != 3 || location.empty() || redirects == max_redirects) {
      return response;
    }
    request.url = on_our_server(location);
  }
}

std::string Api::describe(const Response& response) const {
  auto words = response.status == 0
                   ? response.body
                   : json::text_at(json::Value::parse(response.body, nullptr, false), "message");
  words = text::shortened(text::replaced(words, token_, "***"));
  if (response.status == 0) {
    return fmt::format("no answer from {}: {}", text::without_credentials(root_), words);
  }
  return fmt::format("GitHub answered {}{}", response.status,
                     words.empty() ? "" : " (" + words + ")");
}

bool Api::wait_to_retry(const Response& response, int earlier_failures, std::string_view action) {
  const process::Seconds now = std::chrono::system_clock::now().time_since_epoch();
  const auto delay = retry_delay(response, earlier_failures, now.count());
  if (!delay) {
    return false;
  }
  if (earlier_failures + 1 >= max_tries) {
    throw Error(
        fmt::format("cannot {} in {} tries: {}", action, max_tries, describe(response)),
        response.status == 0 ? "check the network and GITHUB_API_URL" : "run it again later");
  }
  waited_seconds_ += *delay;
  if (waited_seconds_ > max_wait_seconds) {
    throw Error(fmt::format("cannot {}: {}, and asks for a wait of {:.0f} s", action,
                            describe(response), *delay),
                "run it again after that");
  }
  progress_->note(fmt::format("Trying again in {:.3g} s: {}", *delay, describe(response)));
  process::wait_for({}, process::after(*delay));
  return true;
}

Response Api::get_with_retries(const std::string& url, std::string_view action) {
  for (int failures = 0;; ++failures) {
    auto response = send("GET", url);
    if (!wait_to_retry(response, failures, action)) {
      return response;
    }
  }
}

json::Value Api::content_of(const Response& response, std::string_view action) const {
  if (!response.ok()) {
    throw refusal(response, action);
  }
  auto content = json::Value::parse(response.body, nullptr, false);
  if (!content.is_structured()) {
    throw Error(fmt::format("cannot {}: the answer is not JSON", action),
                "GITHUB_API_URL must be the API's address, such as https://HOST/api/v3");
  }
  return content;
}

json::Value Api::pull_request(std::uint64_t number) {
  const auto action = fmt::format("read pull request {}", number);
  return content_of(get_with_retries(url(fmt::format("/pulls/{}", number)), action), action);
}

json::Value Api::get_all(const std::string& url, std::string_view action) {
  auto items = json::Value::array();
  auto next = url + "?per_page=100";
  for (int page = 0; page < max_pages; ++page) {
    const auto response = get_with_retries(next, action);
    for (auto& item : content_of(response, action)) {
      items.push_back(std::move(item));
    }
    next = next_page(response.header("link"));
    if (next.empty()) {
      return items;
    }
    next = on_our_server(next);
  }
  throw Error(fmt::format("cannot {}: there are more than {} pages", action, max_pages),
              "check GITHUB_API_URL");
}

std::string Api::login() {
  constexpr std::string_view action = "find out whose token this is";
  const auto response = get_with_retries(root_ + "/user", action);
  if (response.status == 403 || response.status == 404) {
    return "github-actions[bot]";
  }
  return json::text_at(content_of(response, action), "login");
}

Error Api::refusal(const Response& response, std::string_view action,
                   const std::string& denied_hint) const {
  std::string hint = "mend what GitHub reports, and run again";
  if (response.status == 401) {
    hint = "GITHUB_TOKEN is wrong or has expired";
  } else if (response.status == 403 && !denied_hint.empty()) {
    hint = denied_hint;
  } else if (response.status == 403 || response.status == 404) {
    hint = fmt::format(
        "check that it exists in {}, and that the workflow's 'permissions' let the token see it",
        repository_);
  }
  return Error(fmt::format("cannot {}: {}", action, describe(response)), hint);
}

std::string next_page(std::string_view link_header) {
  const auto before = link_header.substr(0, link_header.find("rel=\"next\""));
  const auto open = before.rfind('<');
  const auto close = before.rfind('>');
  if (before.size() == link_header.size() || close == std::string_view::npos || open > close) {
    return {};
  }
  return std::string(before.substr(open + 1, close - open - 1));
}

}  // namespace rlbench::github
