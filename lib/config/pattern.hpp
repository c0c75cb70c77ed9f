#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace rlbench::config {

/// A regular expression (ECMAScript syntax) to search for in fullnames.
class Pattern {
 public:
  /// `source` says where the user wrote it, for the error when it is malformed.
  Pattern(std::string text, std::string_view source);

  /// Throws an Error when the search would take more than a bounded number of steps.
  [[nodiscard]] bool found_in(const std::string& fullname) const { return search_(fullname); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::function<bool(const std::string&)> search_;  // Keeps Boost out of this header.
};

}  // namespace rlbench::config
