#include "lib/config/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/regex.hpp>
#include <stdexcept>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::config {

struct Pattern::Compiled {
  boost::regex regex;
  std::string source;

  bool search(const std::string& subject, boost::smatch& found, bool whole = false) const {
    try {
      return whole ? boost::regex_match(subject, found, regex)
                   : boost::regex_search(subject, found, regex);
    } catch (const std::runtime_error&) {
      throw Error(
          fmt::format("{}: '{}' takes too long to search in '{}'", source,
                      text::shortened(regex.str()), text::shortened(subject)),
          "simplify it: a repetition within a repetition, such as (a+)+, is the usual cause");
    }
  }
};

Pattern::Pattern(std::string text, std::string_view source) : text_(std::move(text)) {
  boost::regex regex;
  try {
    regex.assign(text::replaced(text_, "(?P<", "(?<"),
                 boost::regex::ECMAScript | boost::regex::no_mod_m | boost::regex::no_mod_s);
  } catch (const boost::regex_error& error) {
    // A test's name, such as test_sum[z-32], need not be a regular expression.
    if (!text_.contains('[') || text_.starts_with('[') || !text_.ends_with(']')) {
      throw Error(fmt::format("{}: '{}' is not a regular expression: {}", source,
                              text::shortened(text_), text::shortened(error.what())),
                  "write .* for any text, and a backslash before a literal [ ( * + or ?");
    }
    regex.assign(text_, boost::regex::literal);
  }
  compiled_ = std::make_shared<const Compiled>(regex, std::string(source));
}

bool Pattern::names(const std::string& fullname) const {
  return fullname.ends_with(text_) &&
         (fullname.size() == text_.size() || fullname.ends_with("::" + text_));
}

Pattern Pattern::among(std::span<const std::string> fullnames) const {
  auto result = *this;
  if (std::ranges::any_of(fullnames, [&](const auto& each) { return names(each); })) {
    result.meaning_ = Meaning::name;
  } else if (text_.contains('[') && std::ranges::any_of(fullnames, [&](const auto& each) {
               return each.contains(text_);
             })) {
    result.meaning_ = Meaning::plain_text;
  }
  return result;
}

bool Pattern::found_in(const std::string& fullname) const {
  if (meaning_ == Meaning::name) {
    return names(fullname);
  }
  boost::smatch found;
  return fullname.contains(text_) ||
         (meaning_ == Meaning::expression && compiled_->search(fullname, found));
}

bool Pattern::may_match_under(std::string_view prefix) const {
  if (!text_.starts_with('^') || text_.contains('|')) {
    return true;
  }
  const auto end = std::min(text_.find_first_of(text::regex_characters, 1), text_.size());
  auto start = std::string_view(text_).substr(1, end - 1);
  // A quantifier can take the last character away, and a comment or an empty quote may precede it.
  start.remove_suffix(end < text_.size() && text_[end] != '$' && !start.empty() ? 1 : 0);
  return start.starts_with(prefix) || prefix.starts_with(start);
}

std::optional<Captures> Pattern::captures_in(const std::string& line) const {
  boost::smatch found;
  if (!compiled_->search(line, found)) {
    return std::nullopt;
  }
  const auto& name = found["name"];
  Captures captures{.name = name.str()};
  for (int group = 1; std::cmp_less(group, found.size()) && captures.value.empty(); ++group) {
    if (&found[group] != &name && found[group].matched) {
      captures.value = found[group].str();
      captures.position = static_cast<std::size_t>(found[group].first - line.begin());
    }
  }
  return captures;
}

std::optional<std::string> Pattern::rewrite(const std::string& name,
                                            const std::string& replacement) const {
  boost::smatch found;
  return compiled_->search(name, found, true) ? std::optional(found.format(replacement))
                                              : std::nullopt;
}

std::size_t Pattern::groups() const { return compiled_->regex.mark_count(); }

}  // namespace rlbench::config
