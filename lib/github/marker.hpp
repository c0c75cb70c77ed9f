#pragma once

// The hidden last line by which rlbench knows its comments.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rlbench::github {

struct Marker {
  /// What tells a thread's comments apart, from key_for().
  std::string key;
  /// The hash of the commit that the comment is about; empty when unknown.
  std::string head;
  /// The workflow run that measured it; 0 when unknown.
  std::uint64_t run = 0;
  /// The key of the job whose results it has; empty when it speaks for a whole run.
  std::string job;

  bool operator==(const Marker&) const = default;
};

/// The key for a title, which itself may hold what would end a hidden line.
[[nodiscard]] std::string key_for(std::string_view title);

/// Whether a comment with one marker takes the place of one with the other.
[[nodiscard]] inline bool same_place(const Marker& a, const Marker& b) {
  return a.key == b.key && (a.job == b.job || a.job.empty() || b.job.empty());
}

/// What to append to a comment's text.
[[nodiscard]] std::string marker_text(const Marker& marker);

/// The marker on a comment's last line. The lines before it can quote a benchmark's output.
[[nodiscard]] std::optional<Marker> marker_in(std::string_view comment);

}  // namespace rlbench::github
