#pragma once

// Whether a revision's benchmarks ran its own code on their real inputs. In: the files that its
// processes loaded, and what its Pythons logged. Out: warnings, or an Error that names the file.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "lib/git/snapshot.hpp"
#include "lib/suite/suite.hpp"

namespace rlbench::project {

[[nodiscard]] suite::Fingerprint fingerprint_of(const git::Snapshot& snapshot);

/// The members of `ignored`, paths of `work_tree`, that `checkout` lacks and that may be inputs:
/// those of tools and of builds are left out.
[[nodiscard]] std::vector<std::string> missing_inputs(std::vector<std::string> ignored,
                                                      const std::filesystem::path& work_tree,
                                                      const std::filesystem::path& checkout);

/// One suite at one revision.
struct Audit {
  /// What to call the revision in an Error.
  std::string revision;
  suite::Fingerprint fingerprint;
  std::filesystem::path cache_root;
  std::filesystem::path work_tree;
  /// The cache entries of all the revision's builds, and this suite's build folder.
  std::vector<std::filesystem::path> entries;
  std::filesystem::path build_directory;
  /// The suite's `share`, as absolute paths.
  std::vector<std::filesystem::path> shared;
  std::vector<std::string> missing_inputs;
  /// The loaded files that earlier checks found to be no other revision's, nor the work tree's.
  std::set<std::string> harmless;

  /// Checks a pair. Code that is not the revision's own is an Error where the revisions differ in
  /// what it may have been made from, and otherwise a warning.
  [[nodiscard]] std::vector<std::string> operator()(const std::set<std::string>& loaded,
                                                    const suite::Fingerprint& other);
};

}  // namespace rlbench::project
