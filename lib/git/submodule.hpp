#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cache/lease.hpp"
#include "lib/git/git.hpp"

namespace rlbench::git {

struct Submodule {
  std::string path;
  std::string commit;
  /// The name and URL in the parent's .gitmodules; empty when it is not listed there.
  std::string name;
  std::string url;
  /// The submodule has `update = none`, so a recursive clone leaves it out.
  bool optional = false;
};

[[nodiscard]] std::vector<Submodule> submodules_in(const Git& git, const std::string& tree);

/// The repository whose work tree is `path` in that of `parent`.
[[nodiscard]] std::optional<Git> checked_out(const Git& parent, const std::string& path);

/// A repository that has the submodule's commit: one of the user's, else one in `store`, into which
/// it is fetched and whose lease joins `leases`. Nothing where git too would leave an empty folder.
[[nodiscard]] std::optional<Git> locate(const Git& parent, const Submodule& submodule,
                                        const std::filesystem::path& store,
                                        std::vector<cache::CacheLease>& leases);

/// Where a submodule's URL leads: ./ and ../ start at the URL of the parent.
[[nodiscard]] std::string resolve_url(std::string parent, std::string_view url);

/// `git` with what the parent needs to reach its servers, such as the token that CI left there.
[[nodiscard]] Git with_access(Git git, const Git& parent);

}  // namespace rlbench::git
