#include "lib/observe/revisions.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "lib/observe/same_content.hpp"

namespace rlbench::observe {

Revisions::Revisions(Sides<const suite::Origin*> origins)
    : origins_{.base = origins.base != nullptr ? origins.base : origins.head,
               .head = origins.head != nullptr ? origins.head : origins.base} {
  std::vector<std::pair<std::string, std::string>> entries;
  std::ranges::set_symmetric_difference(origins_.base->files, origins_.head->files,
                                        std::back_inserter(entries));
  changed_.insert_range(std::views::keys(entries));
}

Sides<std::string> Revisions::names() const {
  return {.base = origins_.base->entry.filename(), .head = origins_.head->entry.filename()};
}

bool Revisions::run_alike() const {
  const auto& [base, head] = origins_;
  const auto alike = [&](const auto& one, const auto& other) {
    return one.first == other.first &&
           same_bytes({.base = one.second, .head = other.second}, names());
  };
  return base->settings == head->settings &&
         std::ranges::equal(base->environment, head->environment, alike);
}

std::string Revisions::key_of(Side side, const std::string& path) const {
  return below(origins_[side]->entry, path).value_or(path);
}

std::filesystem::path Revisions::path_of(Side side, const std::string& key) const {
  return origins_[side]->entry / key;
}

std::string Revisions::key_in_checkout(const std::string& relative) const {
  return origins_.head->checkout.filename() / relative;
}

std::optional<std::string> Revisions::in_checkout(const std::string& key) const {
  return below(origins_.head->checkout.filename(), key);
}

bool Revisions::is_shared(const std::string& key) const {
  const auto relative = in_checkout(key);
  return relative && !origins_.head->files.contains(*relative) &&
         std::ranges::any_of(origins_.head->share,
                             [&](const auto& path) { return below(path, *relative).has_value(); });
}

model::ChangedCode Revisions::describe(model::ChangedCode code) const {
  const auto file = path_of(Side::head, code.file);
  const auto relative = in_checkout(code.file).value_or(code.file);
  const auto is_original = [&](const std::filesystem::path& changed) {
    return changed.filename() == file.filename() &&
           same_content({.base = file, .head = origins_.head->checkout / changed}, {});
  };
  if (origins_.head->files.contains(relative)) {
    code.file = relative;
  } else if (const auto original = std::ranges::find_if(changed_, is_original);
             original != changed_.end()) {
    code.file = *original;
  } else {
    code.file = relative.empty() ? "." : relative;
    code.line = 0;
  }
  return code;
}

std::optional<std::string> below(const std::filesystem::path& folder, const std::string& path) {
  const auto size = folder.native().size();
  if (!path.starts_with(folder.native()) || (path.size() > size && path[size] != '/')) {
    return std::nullopt;
  }
  return path.substr(std::min(size + 1, path.size()));
}

bool is_version_module(const std::filesystem::path& file) {
  return std::ranges::contains(std::array{"version.py", "_version.py", "__version__.py"},
                               file.filename().string());
}

}  // namespace rlbench::observe
