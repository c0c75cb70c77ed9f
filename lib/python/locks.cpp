#include "lib/python/locks.hpp"

#include <fmt/format.h>

#include <array>

#include "lib/config/toml.hpp"
#include "lib/files/files.hpp"
#include "lib/python/user_python.hpp"
#include "lib/text/paths.hpp"

namespace rlbench::python {
namespace {

/// Where a lock of Poetry, of PDM or in the standard format has a package's repository.
struct GitKeys {
  const char* url;
  const char* commit;
  const char* folder;
};

constexpr std::array git_keys{
    GitKeys{.url = "source.url",
            .commit = "source.resolved_reference",
            .folder = "source.subdirectory"},
    GitKeys{.url = "git", .commit = "revision", .folder = "subdirectory"},
    GitKeys{.url = "vcs.url", .commit = "vcs.commit-id", .folder = "vcs.subdirectory"}};

void add_locked(const toml::node& package, Locks& locks) {
  const auto text_at = [&](const char* path) {
    return package.at_path(path).value_or(std::string());
  };
  const auto name = normalised(text_at("name"));
  for (const auto& keys : git_keys) {
    if (const auto commit = text_at(keys.commit); !commit.empty()) {
      const auto folder = text_at(keys.folder);
      locks.commits.push_back(fmt::format("{} @ git+{}@{}{}", name, text_at(keys.url), commit,
                                          folder.empty() ? "" : "#subdirectory=" + folder));
      return;
    }
  }
  if (const auto version = text_at("version"); !version.empty()) {
    locks.versions[name].insert(version);
  }
}

}  // namespace

Locks read_locks(const Request& request, const std::filesystem::path& checkout) {
  std::set folders{checkout};
  for (const auto& [project, wanted] : request.projects) {
    for (auto path = project; text::is_within(path, checkout); path = path.parent_path()) {
      folders.insert(path);
    }
  }
  Locks locks;
  for (const auto& folder : folders) {
    // Of several in one folder, the first is the one in use.
    for (const std::string name : {"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"}) {
      const auto content = files::try_read(folder / name);
      if (!content) {
        continue;
      }
      if (name == "uv.lock") {
        locks.of_uv.insert(folder);
      }
      const auto lock = config::parse_toml(*content, (folder / name).lexically_relative(checkout),
                                           "have its tool write it again");
      if (const auto* packages = lock[name == "pylock.toml" ? "packages" : "package"].as_array()) {
        for (const auto& package : *packages) {
          add_locked(package, locks);
        }
      }
      break;
    }
  }
  return locks;
}

}  // namespace rlbench::python
