#include "lib/observe/installed.hpp"

#include <array>

#include "lib/files/files.hpp"
#include "lib/json/fields.hpp"
#include "lib/python/user_python.hpp"
#include "lib/text/text.hpp"

namespace rlbench::observe {

std::optional<InstalledPath> installed_path(const std::string& path) {
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/", "/node_modules/"}) {
    if (const auto at = path.rfind(folder); at != std::string::npos) {
      return InstalledPath{.root = path.substr(0, at + folder.size() - 1),
                           .rest = path.substr(at + folder.size())};
    }
  }
  return std::nullopt;
}

bool in_environment(std::filesystem::path path) {
  if (installed_path(path / "")) {
    return true;
  }
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (python::is_environment(path)) {
      return true;
    }
  }
  return false;
}

std::set<std::string> installed_from(const std::filesystem::path& root,
                                     const std::function<bool(const std::string&)>& is_source) {
  constexpr std::string_view scheme = "file://";
  std::set<std::string> paths;
  std::error_code ignored;
  for (const auto& item : std::filesystem::directory_iterator(root, ignored)) {
    const auto origin = json::Value::parse(
        files::try_read(item.path() / "direct_url.json").value_or("{}"), nullptr, false);
    const auto url = json::text_at(origin, "url");
    if (!url.starts_with(scheme) ||
        !is_source(std::filesystem::weakly_canonical(
            text::percent_decoded(url.substr(scheme.size())), ignored))) {
      continue;
    }
    // An editable install holds only its import hook, and perhaps compiled modules.
    const bool editable = json::lenient<bool>(origin, "dir_info/editable").value_or(false);
    for (const auto& line :
         text::split(files::try_read(item.path() / "RECORD").value_or(""), '\n')) {
      const auto name = line.substr(0, line.find(','));
      if (name.ends_with(".so") || (name.ends_with(".py") && !editable)) {
        paths.insert(root / name);
      }
    }
  }
  return paths;
}

}  // namespace rlbench::observe
