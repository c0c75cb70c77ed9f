#pragma once

// In: the paths that each side used. Out: those whose content differs between the sides.

#include <map>
#include <set>
#include <string>

#include "lib/observe/observation.hpp"
#include "lib/observe/revisions.hpp"

namespace rlbench::observe {

/// Paths, as keys of Revisions.
struct InputDifferences {
  /// Any difference in these may matter.
  std::set<std::string> files;
  /// Both workers only imported these, so their outlines can tell.
  std::set<std::string> modules;
  /// Both sides wrote to these and read them, so that each may have read the other's.
  std::set<std::string> collisions;
  /// One side made these, and the other only read them.
  std::set<std::string> handed_over;
};

class InputComparer {
 public:
  explicit InputComparer(const Revisions& revisions) : revisions_(&revisions) {}

  /// `starts` is what the same workers did before, if they did anything.
  [[nodiscard]] InputDifferences compare(const Sides<const Activity*>& activities,
                                         const Sides<const Activity*>& starts = {});

 private:
  /// The files that only one side read.
  using Unpaired = Sides<std::set<std::string>>;

  void compare_outside(const std::string& path, const Sides<PathUse>& uses, InputDifferences& found,
                       Unpaired& unpaired);
  void compare_own(const std::string& key, const Sides<PathUse>& uses, InputDifferences& found,
                   Unpaired& unpaired);
  void pair_by_content(const Unpaired& unpaired, InputDifferences& found);
  [[nodiscard]] bool same_file(const Sides<std::string>& keys);
  [[nodiscard]] bool same_status(const std::string& key);
  [[nodiscard]] bool same_names(const std::string& key) const;
  [[nodiscard]] bool is_packaging_note(const std::filesystem::path& key) const;

  const Revisions* revisions_;
  std::map<std::pair<std::string, std::string>, bool> same_;
  /// The files outside the builds that benchmarks have written so far.
  std::set<std::string> written_;
};

/// Whether a path's name says that it is a cache, whose tool keys each file by what it is made of.
[[nodiscard]] bool is_in_a_cache(const std::string& path);

}  // namespace rlbench::observe
