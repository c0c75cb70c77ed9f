#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/cache/cache.hpp"
#include "lib/cache/lease.hpp"
#include "lib/git/git.hpp"

namespace rlbench::git {

/// What a CI system says of the repository's server. Each may be empty.
struct Host {
  /// The URL to try after the checkout's origin, which may be a fork.
  std::string clone_url;
  /// The only server that is offered the token.
  std::string server_url;
  std::string token;
};

/// An empty repository in the cache, to fetch into and push from, so that the user's is only read.
class Mirror {
 public:
  /// Makes a mirror that reaches the servers with the settings of `checkout`, if there is one.
  Mirror(const cache::Cache& cache, const std::optional<Git>& checkout, const Host& host);

  /// The mirror's git. Its work tree is the user's, so nothing may be checked out.
  [[nodiscard]] const Git& git() const { return git_; }

  /// The names of its remotes, the likeliest first; at least one.
  [[nodiscard]] const std::vector<std::string>& remotes() const { return remotes_; }

 private:
  cache::Scratch scratch_;
  Git git_;
  std::vector<std::string> remotes_;
};

/// The repository that the current directory is in; nothing if there is none or git refuses it.
[[nodiscard]] std::optional<Git> nearby_checkout();

}  // namespace rlbench::git
