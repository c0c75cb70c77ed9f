#include "lib/observe/ignored_inputs.hpp"

#include <algorithm>
#include <filesystem>

#include "lib/observe/installed.hpp"
#include "lib/observe/revisions.hpp"

namespace rlbench::observe {
namespace {

namespace fs = std::filesystem;

/// What builds and tools leave in a work tree.
constexpr const char* product_names =
    ".* __pycache__ *.egg-info *.pyc *.so *.so.* *.o *.a *.prof *~ build build-* build_* _build "
    "cmake-build-* bazel-* dist target htmlcov compile_commands.json version.py _version.py";
/// The files that run a benchmark, rather than feed it.
constexpr const char* script_names = "*.py *.sh *.js *.toml *.ini *.cfg";

/// A listing does not say which names were wanted. An ignored file was, unless the side went on to
/// use only files of other types from that folder.
bool was_wanted(const Activity& activity, const fs::path& file) {
  const auto folder = file.parent_path();
  if (const auto use = activity.paths.find(folder);
      use == activity.paths.end() || !use->second.listed) {
    return false;
  }
  bool used_others = false;
  for (auto each = activity.paths.upper_bound(folder / "");
       each != activity.paths.end() && below(folder, each->first); ++each) {
    const fs::path path = each->first;
    if (each->second.read && !each->second.missed && path.parent_path() == folder &&
        !name_fits(path, script_names)) {
      if (path.extension() == file.extension()) {
        return true;
      }
      used_others = true;
    }
  }
  return !used_others;
}

/// The first path, at or under an ignored one, that the side would have found in the work tree.
std::optional<std::string> missed_part(const Activity& activity, const suite::Origin& origin,
                                       const std::string& ignored) {
  const auto own = origin.checkout / ignored;
  for (auto each = activity.paths.lower_bound(own);
       each != activity.paths.end() && each->first.starts_with(own.native()); ++each) {
    auto relative = below(origin.checkout, each->first).value_or("");
    if (std::error_code missing; below(own, each->first) && each->second.missed &&
                                 !each->second.created &&
                                 fs::exists(origin.work_tree / relative, missing)) {
      return relative;
    }
  }
  return was_wanted(activity, own) ? std::optional(ignored) : std::nullopt;
}

}  // namespace

std::vector<ForeignFile> ignored_inputs(const Activity& activity, const suite::Origin& origin) {
  std::vector<ForeignFile> found;
  for (const auto& ignored : origin.ignored) {
    const auto missed = missed_part(activity, origin, ignored);
    const auto is_product = [](const fs::path& part) { return name_fits(part, product_names); };
    // By now the benchmark may have made it, as a folder for its results. Python's hooks borrow a
    // generated module from the work tree, which the audit judges as a product.
    if (std::error_code missing; missed && std::ranges::none_of(fs::path(*missed), is_product) &&
                                 !fs::exists(origin.checkout / ignored, missing) &&
                                 !in_environment(origin.work_tree / ignored) &&
                                 !activity.has_input(origin.work_tree / *missed)) {
      found.push_back({.kind = ForeignFile::Kind::ignored_input, .path = *missed, .own = ignored});
    }
  }
  return found;
}

}  // namespace rlbench::observe
