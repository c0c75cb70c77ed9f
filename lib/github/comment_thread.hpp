#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "lib/github/api.hpp"
#include "lib/github/marker.hpp"

namespace rlbench::github {

/// The size of the largest comment that GitHub is sure to take.
inline constexpr std::size_t max_comment_bytes = 65536;

/// The comments of a pull request or of a commit.
struct CommentThread {
  /// The thread's name in messages: "pull request 12".
  std::string name;
  std::string list_url;
  /// The start of a comment's URL, which its number completes.
  std::string comment_url;
  /// The next step when the token may not write there.
  std::string denied_hint;
};

[[nodiscard]] CommentThread on_pull_request(const Api& api, std::uint64_t number);
[[nodiscard]] CommentThread on_commit(const Api& api, const std::string& hash);

struct Comment {
  /// The comment's text, which ends in its marker.
  std::string body;
  Marker marker;
};

/// Whether the first is a later report than the second.
using Supersedes = std::function<bool(const Marker&, const Marker&)>;

/// Leaves `author` with one comment of that key: this one, unless one that is there supersedes it.
/// An empty `author` is the token's owner. Returns a sentence on what was done.
[[nodiscard]] std::string upsert_comment(Api& api, const CommentThread& thread,
                                         const Comment& comment, std::string author,
                                         const Supersedes& supersedes);

}  // namespace rlbench::github
