#include "lib/github/marker.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "lib/text/digest.hpp"
#include "lib/text/text.hpp"

namespace rlbench::github {
namespace {

// The number is the format's version. Words that a reader does not know are passed over.
constexpr std::string_view opening = "<!-- rlbench 1 ";
constexpr std::string_view closing = " -->";

}  // namespace

std::string key_for(std::string_view title) { return text::short_digest(title); }

std::string marker_text(const Marker& marker) {
  return fmt::format("\n{}key={} head={} run={}{}{}", opening, marker.key, marker.head, marker.run,
                     marker.job.empty() ? "" : " job=" + marker.job, closing);
}

std::optional<Marker> marker_in(std::string_view comment) {
  comment = comment.substr(0, comment.find_last_not_of(" \r\n") + 1);
  comment.remove_prefix(comment.rfind('\n') + 1);
  if (!comment.starts_with(opening) || !comment.ends_with(closing)) {
    return std::nullopt;
  }
  Marker marker;
  for (const auto& word : text::split(comment, ' ')) {
    const auto value = word.substr(word.find('=') + 1);
    if (word.starts_with("key=")) {
      marker.key = value;
    } else if (word.starts_with("head=")) {
      marker.head = value;
    } else if (word.starts_with("job=")) {
      marker.job = value;
    } else if (word.starts_with("run=")) {
      marker.run = std::strtoull(value.c_str(), nullptr, 10);
    }
  }
  return marker;
}

}  // namespace rlbench::github
