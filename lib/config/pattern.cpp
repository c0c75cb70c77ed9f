#include "lib/config/pattern.hpp"

#include <fmt/format.h>

#include <boost/regex.hpp>
#include <stdexcept>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::config {

Pattern::Pattern(std::string text, std::string_view source) : text_(std::move(text)) {
  try {
    const boost::regex regex(
        text_, boost::regex::ECMAScript | boost::regex::no_mod_m | boost::regex::no_mod_s);
    search_ = [regex, literal = text_, where = std::string(source)](const std::string& fullname) {
      try {
        // A pasted fullname selects itself, although its brackets mean something else here.
        return fullname == literal || boost::regex_search(fullname, regex);
      } catch (const std::runtime_error&) {
        throw Error(
            fmt::format("{}: '{}' takes too long to search in '{}'", where,
                        text::shortened(literal), text::shortened(fullname)),
            "simplify it: a repetition within a repetition, such as (a+)+, is the usual cause");
      }
    };
  } catch (const boost::regex_error& error) {
    if (text_.contains("::") && text_.ends_with(']')) {
      search_ = [literal = text_](const std::string& fullname) { return fullname == literal; };
      return;
    }
    throw Error(fmt::format("{}: '{}' is not a regular expression: {}", source,
                            text::shortened(text_), text::shortened(error.what())),
                "write .* for any text, and a backslash before a literal [ ( * + or ?");
  }
}

}  // namespace rlbench::config
