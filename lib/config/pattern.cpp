#include "lib/config/pattern.hpp"

#include <fmt/format.h>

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

bool Pattern::found_in(const std::string& fullname) const {
  boost::smatch found;
  return fullname.contains(text_) || compiled_->search(fullname, found);
}

std::optional<Captures> Pattern::captures_in(const std::string& line) const {
  boost::smatch found;
  if (!compiled_->search(line, found)) {
    return std::nullopt;
  }
  const auto& name = found["name"];
  Captures captures{.name = name.str()};
  for (int group = 1; std::cmp_less(group, found.size()) && captures.value.empty(); ++group) {
    captures.value = &found[group] == &name ? "" : found[group].str();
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
