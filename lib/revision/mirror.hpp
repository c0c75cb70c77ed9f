#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/revision/cache.hpp"
#include "lib/revision/entry.hpp"
#include "lib/revision/git.hpp"

namespace rlbench::revision {

/// What a CI system says of the repository's server. Either may be empty.
struct Host {
  /// Tried after the checkout's origin, which may be a fork.
  std::string clone_url;
  /// The only server that is offered $GITHUB_TOKEN.
  std::string server_url;
};

/// An empty repository in the cache, to fetch into and push from, so that the user's is only read.
class Mirror {
 public:
  /// It reaches the servers with the settings of `checkout`, if there is one.
  Mirror(const Cache& cache, const std::optional<Git>& checkout, const Host& host);

  /// Its work tree is the checkout's, or the current directory; nothing may be checked out.
  [[nodiscard]] const Git& git() const { return git_; }

  /// The names of its remotes, the likeliest first; at least one.
  [[nodiscard]] const std::vector<std::string>& remotes() const { return remotes_; }

 private:
  Scratch scratch_;
  Git git_;
  std::vector<std::string> remotes_;
};

/// The repository that the current directory is in; nothing if there is none or git refuses it.
[[nodiscard]] std::optional<Git> nearby_checkout();

}  // namespace rlbench::revision
