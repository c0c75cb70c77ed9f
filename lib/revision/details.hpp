#pragma once

#include <optional>
#include <string>

#include "lib/revision/git.hpp"

namespace rlbench::revision {

struct Person {
  std::string name;
  std::string email;
  /// On GitHub; git does not know it.
  std::string username;
};

/// Who made a commit, when and why. All but the hash may be empty.
struct Details {
  std::string id;
  std::string message;
  /// ISO 8601.
  std::string time;
  Person author;
  Person committer;
};

/// Nothing when `name` is no commit of that repository.
[[nodiscard]] std::optional<Details> details_of(const Git& git, const std::string& name);

/// The web page of the repository that a remote's URL names; empty for a local path.
[[nodiscard]] std::string web_url(const std::string& remote_url);

}  // namespace rlbench::revision
