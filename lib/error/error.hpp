#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <string_view>

namespace rlbench {

/// A failure that the user can act on. The message names the thing and the cause; the hint is the
/// next step.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, const std::string& hint = {});

  [[nodiscard]] std::string hint() const { return hint_.what(); }

 private:
  std::runtime_error hint_;  // Unlike a string, copies without throwing.
};

/// "cannot <action>: <cause>", with the hint that suits the errno value.
[[nodiscard]] Error os_error(std::string_view action, int code = errno);

}  // namespace rlbench
