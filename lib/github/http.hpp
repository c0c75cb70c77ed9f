#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::github {

struct HttpRequest {
  std::string method;
  std::string url;
  /// Each header as "Name: value".
  std::vector<std::string> headers;
  std::string body;
};

struct Response {
  /// The status is 0 when no answer came, and `body` then says why. The request may have taken
  /// effect.
  int status = 0;
  /// The headers, by their names in lower case.
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  /// A header's value; empty when there is none.
  [[nodiscard]] std::string header(std::string_view name) const;
};

/// Sends a request once, and follows no redirect.
[[nodiscard]] Response perform(const HttpRequest& request);

}  // namespace rlbench::github
