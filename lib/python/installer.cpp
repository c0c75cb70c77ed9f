#include "lib/python/installer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/process/secrets.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::python {
namespace {

constexpr std::string_view uv_version = "0.13.15";

/// Whether the project names the index that takes PyPI's place, which pip's must not override.
bool has_own_default_index(const Request& request, const std::filesystem::path& checkout) {
  const auto settings = text::replaced(
      request.declarations + files::try_read(checkout / "uv.toml").value_or(""), " ", "");
  return !request.indexes.empty() || settings.contains("\nindex-url=") ||
         (settings.contains("index]]") && settings.contains("\ndefault=true"));
}

void remove_temporary_folders(const std::filesystem::path& parent) {
  std::error_code absent;
  for (const auto& item : std::filesystem::directory_iterator(parent, absent)) {
    if (item.path().filename().string().starts_with(".tmp")) {
      cache::remove_folder(item);
    }
  }
}

}  // namespace

Installer::Installer(const cache::Cache& cache, const UserPython& python, const Request& request,
                     std::filesystem::path checkout, process::Environment outer,
                     progress::Progress& progress)
    : python_(&python),
      checkout_(std::move(checkout)),
      outer_(std::move(outer)),
      progress_(&progress),
      scratch_(cache.root() / cache::part::scratch),
      downloads_(cache::CacheLease::lock(cache.root() / cache::part::packages / "uv")),
      uv_(process::find_program("uv", outer_)),
      defaults_(python.uv_variables) {
  files::make_directories(downloads_.path());
  downloads_.unlock();
  if (has_own_default_index(request, checkout_) || outer_.contains("UV_DEFAULT_INDEX")) {
    defaults_.erase("UV_INDEX_URL");
  }
  // As with pip, a version that an extra index lacks may come from the main one. What it has wins.
  if (!request.extra_indexes.empty() || defaults_.contains("UV_EXTRA_INDEX_URL")) {
    defaults_["UV_INDEX_STRATEGY"] = "unsafe-first-match";
  }
}

Installer::~Installer() {
  try {
    const auto folder = downloads_.path();
    {
      const auto released = std::move(downloads_);
    }
    std::filesystem::remove(folder / cache::size_note);
    // uv leaves its temporary folders behind when it is interrupted. Another run may need its own.
    if (const auto idle = cache::CacheLease::lock_if_idle(folder)) {
      remove_temporary_folders(folder / "cache");
      remove_temporary_folders(folder / "cache/builds-v0");
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): what is left goes when the entry is evicted
  }
}

process::Environment Installer::added_to(process::Environment environment) const {
  environment = process::with_installer_secrets(std::move(environment));
  environment.insert_range(defaults_);
  environment.erase("PYTHONPATH");  // It would reach into the isolated builds.
  environment["TMPDIR"] = scratch_.path();
  environment["UV_CACHE_DIR"] = downloads_.path() / "cache";
  environment["PIP_CACHE_DIR"] = downloads_.path() / "pip";
  environment["UV_PYTHON"] = python_->program;
  environment["UV_PYTHON_DOWNLOADS"] = "never";
  // A file that is linked from the downloads would be damaged along with its copy.
  environment["UV_LINK_MODE"] = "copy";
  for (const char* name :
       {"UV_NO_PROGRESS", "NO_COLOR", "PIP_DISABLE_PIP_VERSION_CHECK", "PIP_NO_INPUT"}) {
    environment[name] = "1";
  }
  return environment;
}

std::vector<std::string> Installer::uv_flags() const {
  const auto value = text::lower(process::variable("PIP_NO_INDEX", defaults_));
  const bool no_index =
      value == "1" || value == "on" || value.starts_with('y') || value.starts_with('t');
  return no_index ? std::vector<std::string>{"--no-index"} : std::vector<std::string>();
}

progress::LoggedRun Installer::run(std::vector<std::string> arguments) {
  auto ran = progress::run_logged(
      {.arguments = std::move(arguments), .directory = checkout_, .environment = added_to(outer_)},
      {}, *progress_);
  if (!ran.exit.ok() && ran.disk_full()) {
    throw Error("installing Python packages ran out of disk space:" + text::quote_output(ran.tail),
                os_error("install", ENOSPC).hint());
  }
  return ran;
}

progress::LoggedRun Installer::pip(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {python_->program, "-m", "pip"});
  return run(std::move(arguments));
}

progress::LoggedRun Installer::uv(std::vector<std::string> arguments) {
  if (uv_.empty()) {
    auto lease =
        cache::CacheLease::lock(downloads_.path().string() + '-' + std::string(uv_version));
    if (!exists(lease.path() / cache::completion_mark) || !exists(lease.path() / "bin/uv")) {
      cache::remove_folder(lease.path());
      auto fetched = pip({"install", "--quiet", "--no-cache-dir", "--only-binary=:all:", "--target",
                          lease.path(), fmt::format("uv=={}", uv_version)});
      if (!fetched.exit.ok()) {
        fetched.tail += "uv is not on PATH, and pip could not fetch it\n";
        return fetched;
      }
      files::write_atomically(lease.path() / cache::completion_mark, "");
    }
    lease.unlock();
    uv_ = fetched_uv_.emplace(std::move(lease)).path() / "bin/uv";
  }
  arguments.insert(arguments.begin(), uv_);
  return run(std::move(arguments));
}

std::string Installer::write(const std::string& name, const std::vector<std::string>& lines) const {
  const auto file = scratch_.path() / name;
  files::write_atomically(file, fmt::format("{}\n", fmt::join(lines, "\n")));
  return file;
}

Error cannot_install(std::string_view label, const std::string& output) {
  return Error(fmt::format("cannot install the dependencies of {}:{}", label,
                           text::quote_output(output, 40)),
               "mend the suite's `install`, or delete it to use the packages that you have");
}

}  // namespace rlbench::python
