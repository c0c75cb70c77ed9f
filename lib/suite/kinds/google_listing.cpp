#include "lib/suite/kinds/google_listing.hpp"

#include <algorithm>
#include <set>

#include "lib/suite/suite.hpp"
#include "lib/text/text.hpp"

namespace rlbench::suite {
namespace {

using Lines = std::vector<std::string_view>;

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

/// A print that does not end its line runs into the first name, or in `bare` into the next print.
/// Returns how long it is, and leaves only that next print in `bare`.
std::size_t unglue(std::string_view first, std::string_view& bare, const Lines& listing) {
  if (std::ranges::contains(listing, bare)) {
    return 0;
  }
  for (std::size_t size = 1; size <= bare.size() && first.starts_with(bare.substr(0, size));
       ++size) {
    if (size == bare.size() || std::ranges::contains(listing, bare.substr(size))) {
      bare.remove_prefix(size);
      return size;
    }
  }
  return 0;
}

}  // namespace

std::string filter_for(std::string_view name) {
  // In an extended regular expression, a backslash before any other character is an error.
  return '^' + text::escaped(name, R"(.[\()*+?{|^$)") + '$';
}

std::vector<std::string> names_in(std::string_view listing, std::string_view bare,
                                  std::string_view again) {
  const auto lines = lines_of(listing);
  const auto second = lines_of(again);
  const std::set<std::string_view> steady(second.begin(), second.end());
  auto others = lines_of(bare);
  std::size_t first = 0;
  while (first < std::min(lines.size(), others.size()) &&
         (lines[first] == others[first] || !steady.contains(lines[first]))) {
    ++first;
  }
  const auto glued = first < std::min(lines.size(), others.size())
                         ? unglue(lines[first], others[first], lines)
                         : 0;
  std::multiset<std::string_view> prints(others.begin(), others.end());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (const auto print = prints.find(lines[i]); print != prints.end()) {
      prints.erase(print);
    } else if (steady.contains(lines[i]) && !lines[i].empty()) {
      names.emplace_back(lines[i].substr(i == first ? glued : 0));
    }
  }
  if (std::ssize(names) < std::ranges::count(listing, '\n') - std::ranges::count(bare, '\n')) {
    throw Failure("its names cannot be told from what else it prints; print that to stderr",
                  std::string(listing.substr(0, 1000)));
  }
  return names;
}

}  // namespace rlbench::suite
