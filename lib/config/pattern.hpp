#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace rlbench::config {

/// What a pattern's groups hold.
struct Captures {
  /// The group called `name`, and the first of the others.
  std::string name;
  std::string value;
  /// Where the value starts in the line.
  std::size_t position = 0;
};

/// A regular expression (ECMAScript syntax). A search that would take more than a bounded number of
/// steps throws an Error.
class Pattern {
 public:
  /// `source` says where the user wrote it, for the error when it is malformed.
  Pattern(std::string text, std::string_view source);

  /// The pattern as it selects among these benchmarks. If its text is a fullname, or the part of
  /// one after a "::", it selects that name alone. If it has brackets and is a part of any
  /// fullname, it is plain text.
  [[nodiscard]] Pattern among(std::span<const std::string> fullnames) const;

  /// Whether a name holds a match, or the pattern's own text, whose brackets mean something else.
  [[nodiscard]] bool found_in(const std::string& fullname) const;
  /// False if it is anchored at a text that no name which starts with `prefix` can start with.
  [[nodiscard]] bool may_match_under(std::string_view prefix) const;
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
  enum class Meaning : std::uint8_t { expression, plain_text, name };

  [[nodiscard]] bool names(const std::string& fullname) const;

  std::string text_;
  Meaning meaning_ = Meaning::expression;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace rlbench::config
