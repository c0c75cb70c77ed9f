#pragma once

#include <optional>
#include <string>

#include "lib/git/git.hpp"

namespace rlbench::git {

struct Person {
  std::string name;
  std::string email;
  /// The person's name on GitHub, which git does not know.
  std::string username;
};

/// Who made a commit, when and why. All but the hash may be empty.
struct CommitInfo {
  std::string id;
  std::string message;
  /// The time of committing, in ISO 8601.
  std::string time;
  Person author;
  Person committer;
};

/// Reads the commit that `name` names; nothing when the repository has none.
[[nodiscard]] std::optional<CommitInfo> commit_info(const Git& git, const std::string& name);

/// The web page of the repository that a remote's URL names; empty for a local path.
[[nodiscard]] std::string web_url(const std::string& remote_url);

}  // namespace rlbench::git
