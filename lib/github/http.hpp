#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rlbench::github {

struct Request {
  std::string method;
  std::string url;
  /// "Name: value".
  std::vector<std::string> headers;
  std::string body;
};

struct Response {
  /// 0 when no answer came, and then `body` says why. The request may have had its effect.
  int status = 0;
  /// By their names in lower case.
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  /// Empty when there is none.
  [[nodiscard]] std::string header(std::string_view name) const;
};

/// Sends it once, and follows no redirect.
[[nodiscard]] Response perform(const Request& request);

}  // namespace rlbench::github
