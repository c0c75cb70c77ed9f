#include "lib/python/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fmt/std.h>

#include <array>
#include <utility>

#include "lib/cache/manifest.hpp"
#include "lib/files/files.hpp"
#include "lib/python/hooks.hpp"
#include "lib/text/digest.hpp"

namespace rlbench::python {
namespace {

constexpr std::array<std::string_view, 1> dependency_folders{"site-packages"};

/// Puts ccache in front of the compilers, since setuptools has no setting for it.
void use_ccache(const std::filesystem::path& folder, process::Environment& environment) {
  const auto ccache = process::find_program("ccache", environment);
  files::make_directories(folder);
  for (const char* name : {"cc", "c++", "gcc", "g++", "clang", "clang++"}) {
    if (!ccache.empty() && !process::find_program(name, environment).empty()) {
      create_symlink(ccache, folder / name);
    }
  }
  environment["PATH"].insert(0, folder.string() + ':');
}

}  // namespace

RevisionEnvironment::RevisionEnvironment(const cache::Cache& cache, std::string install,
                                         process::Environment outer)
    : cache_(&cache),
      install_(std::move(install)),
      outer_(std::move(outer)),
      python_(&user_python(outer_)) {}

std::string RevisionEnvironment::base_description() const {
  return fmt::format(
      "{}", std::tie(python_->program, python_->version, python_->sites, python_->packages));
}

std::filesystem::path RevisionEnvironment::dependencies() const {
  return cache_->root() / cache::part::environments /
         text::short_digest(python_->program.string() + python_->version + resolution_.missing);
}

std::string RevisionEnvironment::prepare(const std::filesystem::path& checkout,
                                         std::string_view label, progress::Progress& progress) {
  const auto request = read_request(install_, checkout);
  installer_ = std::make_unique<Installer>(*cache_, *python_, request, checkout, outer_, progress);
  resolution_ = resolve(request, *installer_, label);
  packages_ = {.resolved = resolution_.versions,
               .complete = !resolution_.by_pip,
               .own = python_->packages,
               .bounds = bounds_in(request.declarations),
               .warning = resolution_.warning};

  lease_.reset();
  auto lease = cache::CacheLease::lock(dependencies());
  // An entry that is in use was checked when that use began, and may have files that it needs.
  if (!exists(lease.path() / cache::completion_mark) ||
      (lease.alone() && !cache::restore_manifest(lease.path(), dependency_folders))) {
    cache::remove_folder(lease.path());
    if (!resolution_.missing.empty()) {
      progress.note(fmt::format("Installing the dependencies of {}", label));
      install_dependencies(request, label);
    }
    cache::write_manifest(lease.path(), dependency_folders);
    std::filesystem::remove(lease.path() / cache::size_note);
  }
  lease.unlock();
  lease_ = std::move(lease);
  return fmt::format("{} {}", dependencies(), resolution_.projects);
}

void RevisionEnvironment::install_dependencies(const Request& request, std::string_view label) {
  std::vector<std::string> arguments{
      "install",
      "--quiet",
      "--no-deps",
      "--target",
      dependencies() / dependency_folders.front(),
      "-r",
      installer_->write(resolution_.by_pip ? "missing.txt" : "pylock.toml", {resolution_.missing})};
  // The resolution holds each file's address, but not the password of its index.
  for (const auto* indexes : {&request.indexes, &request.extra_indexes}) {
    for (const auto& index : *indexes) {
      arguments.insert(arguments.end(), index.contains('@') ? 1 : 0, "--extra-index-url=" + index);
    }
  }
  if (!resolution_.by_pip) {
    arguments.insert(arguments.begin(), "pip");
    arguments.emplace_back("--compile-bytecode");
  }
  if (const auto ran = resolution_.by_pip ? installer_->pip(arguments) : installer_->uv(arguments);
      !ran.exit.ok()) {
    throw cannot_install(label, ran.tail);
  }
}

std::vector<process::Command> RevisionEnvironment::commands(
    const process::Environment& of_build) const {
  const std::filesystem::path build = process::variable("RLBENCH_BUILD_DIR", of_build);
  const auto own_python = build / "venv/bin/python";
  auto environment = installer_->added_to(of_build);
  environment["UV_PYTHON"] = own_python;
  use_ccache(installer_->temporary() / "compilers", environment);
  std::vector<process::Command> all;
  const auto add = [&](std::vector<std::string> arguments) {
    all.push_back({.arguments = std::move(arguments),
                   .directory = installer_->checkout(),
                   .environment = environment});
  };

  add(script_arguments(python_->program, "create_venv.py"));
  all.back().arguments.insert(
      all.back().arguments.end(),
      {build, build / hooks_folder, dependencies() / dependency_folders.front()});
  all.back().arguments.append_range(python_->sites);

  // An extension works only with the version of torch that it was built against.
  const auto torch = resolution_.versions.find("torch");
  const auto bounds = installer_->write(
      "bounds.txt", {torch == resolution_.versions.end() || torch->second.contains('(')
                         ? ""
                         : "torch==" + torch->second.substr(0, torch->second.find('+'))});
  const auto wheels = installer_->temporary() / "wheels";
  const auto& uv = installer_->uv_program();
  for (const auto& [name, path] : resolution_.projects) {
    if (resolution_.by_pip) {
      add({own_python, "-m", "pip", "install", "--no-deps", "--ignore-installed", path});
      continue;
    }
    // `uv pip install` would keep a wheel of every revision among its downloads.
    const bool is_wheel = path.extension() == ".whl";
    if (!is_wheel) {
      add({uv, "build", "--wheel", "--build-constraints", bounds, "--out-dir", wheels, path});
      all.back().arguments.append_range(installer_->uv_flags());
    }
    add({uv, "pip", "install", "--no-config", "--no-cache", "--no-deps", "--no-index",
         "--compile-bytecode", "--find-links", is_wheel ? path.parent_path() : wheels,
         is_wheel ? path.string() : name});
    all.back().environment.erase("UV_FIND_LINKS");
    all.back().environment.erase("UV_CONSTRAINT");
  }
  add(script_arguments(own_python, "add_commands.py"));
  return all;
}

process::Environment RevisionEnvironment::added_to(process::Environment of_build) const {
  const auto build = of_build["RLBENCH_BUILD_DIR"];
  const auto shared = (dependencies() / dependency_folders.front()).string();
  of_build["RLBENCH_PYTHON_INSTALLED"] = build + "/site:" + shared;
  of_build["VIRTUAL_ENV"] = build + "/venv";
  of_build["PATH"] = fmt::format("{}/venv/bin:{}/bin:{}", build, shared, of_build["PATH"]);
  return of_build;
}

}  // namespace rlbench::python
