#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lib/cache/cache.hpp"
#include "lib/error/error.hpp"
#include "lib/progress/logged_run.hpp"
#include "lib/python/request.hpp"
#include "lib/python/user_python.hpp"

namespace rlbench::python {

/// Runs uv and pip in a checkout. All that they write goes into the cache: their downloads into an
/// entry, which can be evicted once this object is gone, and the rest into a folder that goes with
/// it.
class Installer {
 public:
  Installer(const cache::Cache& cache, const UserPython& python, const Request& request,
            std::filesystem::path checkout, process::Environment outer,
            progress::Progress& progress);
  Installer(const Installer&) = delete;
  Installer& operator=(const Installer&) = delete;
  Installer(Installer&&) = delete;
  Installer& operator=(Installer&&) = delete;
  ~Installer();

  /// These throw an Error only when the disk is full. uv is fetched if PATH has none.
  [[nodiscard]] progress::LoggedRun uv(std::vector<std::string> arguments);
  [[nodiscard]] progress::LoggedRun pip(std::vector<std::string> arguments);

  /// The flags for what pip is configured to do, where uv reads no variable for it.
  [[nodiscard]] std::vector<std::string> uv_flags() const;

  /// Writes a file of lines into the temporary folder, and returns its path.
  [[nodiscard]] std::string write(const std::string& name,
                                  const std::vector<std::string>& lines) const;

  /// `environment`, with the variables that uv and pip get.
  [[nodiscard]] process::Environment added_to(process::Environment environment) const;

  [[nodiscard]] const std::filesystem::path& temporary() const { return scratch_.path(); }
  [[nodiscard]] const std::filesystem::path& checkout() const { return checkout_; }
  [[nodiscard]] const UserPython& python() const { return *python_; }
  /// The path of uv, once it has run.
  [[nodiscard]] const std::filesystem::path& uv_program() const { return uv_; }

 private:
  [[nodiscard]] progress::LoggedRun run(std::vector<std::string> arguments);

  const UserPython* python_;
  std::filesystem::path checkout_;
  process::Environment outer_;
  progress::Progress* progress_;
  cache::Scratch scratch_;
  cache::CacheLease downloads_;
  std::optional<cache::CacheLease> fetched_uv_;
  std::filesystem::path uv_;
  process::Environment defaults_;
};

/// The Error for a revision, called `label`, of which uv or pip has printed `output`.
[[nodiscard]] Error cannot_install(std::string_view label, const std::string& output);

}  // namespace rlbench::python
