#pragma once

// Whether a side ran its own code on its real inputs. In: what it took from elsewhere, and which
// files the revisions differ in. Out: a warning, or an Error that names the file.

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>

namespace rlbench::observe {

/// A path that a side used, and that is not the revision's own.
struct ForeignFile {
  enum class Kind : std::uint8_t {
    /// The checkout lacks it, since git ignores it. The path starts at the repository's root.
    ignored_input,
    /// The build of another revision wrote it.
    other_build,
    /// It stands in for `own`, a file of the revision or a product of its build.
    stand_in,
    /// It is the project's Python, as pip once installed it.
    installed_source,
    /// It is a product of the project, which no build of rlbench's made.
    product,
  };
  Kind kind = Kind::product;
  std::string path;
  /// The revision's own file. For an ignored input, it is the path to share.
  std::string own;

  auto operator<=>(const ForeignFile&) const = default;
};

/// Throws an Error if the foreign files may hide a change to one of `changed`. Otherwise returns a
/// warning, if they could hide some other change. `revision` is what to call the side.
[[nodiscard]] std::optional<std::string> audit(std::span<const ForeignFile> files,
                                               const std::set<std::string>& changed,
                                               const std::string& revision);

/// Whether compilers, code generators or their build systems read such a file.
[[nodiscard]] bool is_compiled_source(const std::string& path);

/// Whether a file's name fits one of the patterns, which have spaces between them.
[[nodiscard]] bool name_fits(const std::string& path, const std::string& patterns);

}  // namespace rlbench::observe
