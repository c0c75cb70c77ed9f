#include "lib/python/resolution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <sstream>

#include "lib/config/pattern.hpp"
#include "lib/config/toml.hpp"
#include "lib/files/files.hpp"
#include "lib/json/read.hpp"
#include "lib/text/paths.hpp"
#include "lib/text/text.hpp"

namespace rlbench::python {
namespace {

using Lines = std::vector<std::string>;

std::string without_label(const std::string& version) {
  return version.substr(0, version.find('+'));
}

/// A version, and what tells it from others of that number: a commit, or a file's name.
std::string version_from(const std::string& version, const std::string& commit,
                         const std::string& url) {
  constexpr std::size_t short_commit = 10;
  const auto file = url.substr(0, url.find_first_of("?#"));
  const auto source =
      commit.empty() ? file.substr(file.rfind('/') + 1) : commit.substr(0, short_commit);
  return source.empty() ? version
                        : fmt::format("{}{}({})", version, version.empty() ? "" : " ", source);
}

/// The versions that uv keeps where it has a choice: those of a lock file, or else the user's own.
Lines preferences(const Locks& locks, const UserPython& python) {
  static const config::Pattern usual(
      R"(^[a-z0-9-]+ \d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z0-9]+(\.[a-z0-9]+)*)?$)",
      "rlbench");
  auto versions = locks.versions;
  for (const auto& [name, version] : python.packages) {
    versions.try_emplace(name, std::set{version, without_label(version)});
  }
  Lines lines{R"(lock-version = "1.0")", R"(created-by = "rlbench")"};
  for (const auto& [name, listed] : versions) {
    for (const auto& version : listed) {
      if (usual.found_in(fmt::format("{} {}", name, version))) {
        lines.push_back(
            fmt::format("[[packages]]\nname = \"{}\"\nversion = \"{}\"", name, version));
      }
    }
  }
  return lines;
}

/// What uv's locks hold for the wanted projects, as requirements. Nothing if one does not fit.
std::optional<Lines> exported_pins(const Request& request, const Locks& locks,
                                   Installer& installer) {
  static const config::Pattern pin(R"(^\w[\w.-]*(==| @ (?!file:)))", "rlbench");
  Lines pins;
  for (const auto& [path, wanted] : request.projects) {
    const auto holds_it = std::bind_front(text::is_within, path);
    if (std::ranges::none_of(locks.of_uv, holds_it)) {
      continue;
    }
    const auto file = installer.write("exported.txt", {});
    Lines arguments{"export",    "--quiet", "--frozen",      "--no-hashes", "--no-default-groups",
                    "--project", path,      "--output-file", file};
    for (const auto& extra : wanted.extras) {
      arguments.push_back("--extra=" + extra);
    }
    for (const auto& group : wanted.groups) {
      arguments.push_back((wanted.with_dependencies ? "--group=" : "--only-group=") + group);
    }
    // A project below a lock need not be a member of that workspace.
    if (!installer.uv(arguments).exit.ok() && locks.of_uv.contains(path)) {
      return std::nullopt;
    }
    std::ranges::copy_if(text::split(files::read(file), '\n'), std::back_inserter(pins),
                         [](const std::string& line) { return pin.found_in(line); });
  }
  return pins;
}

progress::LoggedRun compile(const Request& request, const Locks& locks, Lines pins,
                            Installer& installer) {
  // A branch that a project names gives way to the commit that its lock holds.
  auto overrides = locks.commits;
  std::ranges::copy_if(pins, std::back_inserter(overrides),
                       [](const std::string& line) { return line.contains(" @ "); });
  pins.append_range(request.requirements);
  Lines arguments{"pip",
                  "compile",
                  "--quiet",
                  "--output-file",
                  installer.write("pylock.toml", preferences(locks, installer.python())),
                  installer.write("requirements.in", pins)};
  arguments.append_range(installer.uv_flags());
  if (!overrides.empty()) {
    arguments.push_back("--overrides=" + installer.write("overrides.txt", overrides));
  }
  if (!locks.of_uv.empty()) {
    arguments.push_back("--project=" + locks.of_uv.rbegin()->string());
  }
  for (const auto& [option, value] : request.options) {
    arguments.insert(arguments.end(), option == "-r" ? 0 : 1, option);
    arguments.push_back(value);
  }
  auto ran = installer.uv(arguments);
  if (!ran.exit.ok() && ran.tail.contains("Failed to fetch")) {
    arguments.emplace_back("--offline");
    if (auto from_downloads = installer.uv(arguments); from_downloads.exit.ok()) {
      return from_downloads;
    }
  }
  return ran;
}

std::optional<Resolution> resolve_by_uv(const Request& request, const Locks& locks,
                                        Installer& installer, std::string& said) {
  const auto pins = exported_pins(request, locks, installer);
  auto ran = compile(request, locks, pins.value_or(Lines()), installer);
  const bool conflict = pins && !pins->empty() && ran.tail.contains("No solution found");
  if (conflict) {
    ran = compile(request, locks, {}, installer);
  }
  if (!ran.exit.ok()) {
    said = ran.tail;
    return std::nullopt;
  }
  auto resolution = read_pylock(files::read(installer.temporary() / "pylock.toml"),
                                installer.temporary(), installer.checkout(), installer.python());
  if (conflict || !pins) {
    resolution.warning =
        "uv.lock does not fit what is declared, so its versions were kept only where they could "
        "be; "
        "run 'uv lock'";
  }
  return resolution;
}

void add_from_report(const json::Value& entry, const std::filesystem::path& checkout,
                     Resolution& resolution) {
  const auto name = normalised(json::text_at(entry, "metadata/name"));
  const auto& source = json::at(entry, "download_info");
  const auto url = json::text_at(source, "url");
  constexpr std::string_view local = "file://";
  const auto path = url.starts_with(local) ? text::percent_decoded(url.substr(local.size())) : "";
  const auto commit = json::text_at(source, "vcs_info/commit_id");
  if (source.contains("dir_info") || (commit.empty() && text::is_within(path, checkout))) {
    resolution.projects[name] = path;
    return;
  }
  const bool is_direct = json::lenient<bool>(entry, "is_direct").value_or(false);
  resolution.versions[name] =
      version_from(json::text_at(entry, "metadata/version"), commit, is_direct ? url : "");
  const auto folder = json::text_at(source, "subdirectory");
  resolution.missing += fmt::format(
      "{} @ {}{}\n", name,
      commit.empty() ? url
                     : fmt::format("{}+{}@{}", json::text_at(source, "vcs_info/vcs"), url, commit),
      folder.empty() ? "" : "#subdirectory=" + folder);
}

std::optional<Resolution> resolve_by_pip(const Request& request, const Locks& locks,
                                         Installer& installer, std::string& said) {
  auto pins = locks.commits;
  for (const auto& [name, versions] : locks.versions) {
    pins.insert(pins.end(), versions.size() == 1 ? 1 : 0, name + "==" + *versions.begin());
  }
  const auto report = installer.write("report.json", {});
  Lines arguments{"install",
                  "--quiet",
                  "--dry-run",
                  "--report",
                  report,
                  "-r",
                  installer.write("requirements.in", request.requirements),
                  "-c",
                  installer.write("locked.txt", pins)};
  for (const auto& [option, value] : request.options) {
    arguments.insert(arguments.end(), {option, value});
  }
  if (const auto ran = installer.pip(arguments); !ran.exit.ok()) {
    said += "and pip says:\n" + ran.tail;
    return std::nullopt;
  }
  Resolution resolution{.by_pip = true};
  const auto content = json::read(report);
  for (const auto& entry : json::at(content, "install")) {
    add_from_report(entry, installer.checkout(), resolution);
  }
  return resolution;
}

}  // namespace

Resolution read_pylock(std::string_view text, const std::filesystem::path& folder,
                       const std::filesystem::path& checkout, const UserPython& python) {
  auto lock = config::parse_toml(text, "uv's resolution");
  Resolution resolution;
  toml::array missing;
  const auto* packages = lock["packages"].as_array();
  for (const auto& package : packages == nullptr ? toml::array() : *packages) {
    const auto text_at = [&](const char* path) {
      return package.at_path(path).value_or(std::string());
    };
    const auto name = text_at("name");
    const auto directory = text_at("directory.path");
    const auto wheel = text_at("wheels[0].path");
    const auto file = text_at("archive.path") + (wheel.empty() ? text_at("sdist.path") : wheel);
    if (const auto path = (folder / (directory + file)).lexically_normal();
        package.at_path("directory") || (!file.empty() && text::is_within(path, checkout))) {
      resolution.projects[name] = path;
      continue;
    }
    const auto version = resolution.versions[name] =
        version_from(text_at("version"), text_at("vcs.commit-id"),
                     text_at("archive.url") + text_at("archive.path"));
    // The user's build of a version, such as torch's +cpu, serves as that version.
    if (const auto own = python.packages.find(name);
        own == python.packages.end() ||
        (own->second != version && without_label(own->second) != version)) {
      missing.push_back(*package.as_table());
    }
  }
  if (!missing.empty()) {
    lock.insert_or_assign("packages", std::move(missing));
    resolution.missing = (std::ostringstream() << lock).str();
  }
  return resolution;
}

Resolution resolve(const Request& request, Installer& installer, std::string_view label) {
  const auto locks = read_locks(request, installer.checkout());
  std::string said;
  auto resolution = resolve_by_uv(request, locks, installer, said);
  // pip would look in the public index for what uv takes from a workspace or an index of its own.
  const bool needs_uv = !locks.of_uv.empty() || request.declarations.contains("tool.uv.index") ||
                        request.declarations.contains("tool.uv.workspace");
  if (!resolution && !needs_uv) {
    resolution = resolve_by_pip(request, locks, installer, said);
  }
  if (!resolution) {
    throw cannot_install(label, said);
  }
  return *std::move(resolution);
}

}  // namespace rlbench::python
