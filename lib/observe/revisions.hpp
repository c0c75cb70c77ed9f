#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "lib/model/changed_code.hpp"
#include "lib/model/sides.hpp"
#include "lib/suite/origin.hpp"

namespace rlbench::observe {

/// One suite at two revisions, and what git knows of their difference.
class Revisions {
 public:
  /// A side that is observed alone stands for both.
  explicit Revisions(Sides<const suite::Origin*> origins);

  [[nodiscard]] const suite::Origin& operator[](Side side) const { return *origins_[side]; }

  /// The files that differ, or that only one side has, from the repository's root.
  [[nodiscard]] const std::set<std::string>& changed() const { return changed_; }

  /// The names of the sides' folders in the cache.
  [[nodiscard]] Sides<std::string> names() const;

  /// Whether both sides run in one folder, as equal revisions do.
  [[nodiscard]] bool are_one_build() const { return origins_.base->entry == origins_.head->entry; }

  /// Whether the sides are started with the same commands, variables and packages.
  [[nodiscard]] bool run_alike() const;

  /// A name for a path that is the same on both sides. It is relative for a path in the side's own
  /// folder, and otherwise the path itself.
  [[nodiscard]] std::string key_of(Side side, const std::string& path) const;
  [[nodiscard]] std::filesystem::path path_of(Side side, const std::string& key) const;

  /// The key of a path from the repository's root, and the reverse.
  [[nodiscard]] std::string key_in_checkout(const std::string& relative) const;
  [[nodiscard]] std::optional<std::string> in_checkout(const std::string& key) const;

  /// Whether `share` has put the file in the checkouts.
  [[nodiscard]] bool is_shared(const std::string& key) const;

  /// Turns the key in `code` into the path that people know. For an installed copy of a changed
  /// file, that is the file's.
  [[nodiscard]] model::ChangedCode describe(model::ChangedCode code) const;

 private:
  Sides<const suite::Origin*> origins_;
  std::set<std::string> changed_;
};

/// `path` from `folder` on, if it is that folder or lies under it.
[[nodiscard]] std::optional<std::string> below(const std::filesystem::path& folder,
                                               const std::string& path);

/// Whether this is a version module, which packaging tools write and no speed depends on.
[[nodiscard]] bool is_version_module(const std::filesystem::path& file);

}  // namespace rlbench::observe
