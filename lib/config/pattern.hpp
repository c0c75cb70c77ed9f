#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace rlbench::config {

/// What a pattern's groups hold.
struct Captures {
  /// The group called `name`, and the first of the others.
  std::string name;
  std::string value;
};

/// A regular expression (ECMAScript syntax). A search that would take more than a bounded number of
/// steps throws an Error.
class Pattern {
 public:
  /// `source` says where the user wrote it, for the error when it is malformed.
  Pattern(std::string text, std::string_view source);

  /// Whether a name holds a match, or the pattern's own text, whose brackets mean something else.
  [[nodiscard]] bool found_in(const std::string& fullname) const;
  /// The groups of the first match in `line`.
  [[nodiscard]] std::optional<Captures> captures_in(const std::string& line) const;
  /// If all of `name` matches: `replacement`, with the groups in place of $1, $2 and so on.
  [[nodiscard]] std::optional<std::string> rewrite(const std::string& name,
                                                   const std::string& replacement) const;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t groups() const;
  [[nodiscard]] bool has_name_group() const {
    return text_.contains("(?<name>") || text_.contains("(?P<name>");
  }

 private:
  struct Compiled;  // Keeps Boost out of this header.

  std::string text_;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace rlbench::config
