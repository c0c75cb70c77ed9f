#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/builds/build.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"

namespace rlbench {

/// Sets one of this process's variables for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ScopedVariable(ScopedVariable&&) = delete;
  ScopedVariable& operator=(ScopedVariable&&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

struct RecordedProgress : progress::Progress {
  void update(std::optional<double> done, std::string_view detail) override;
  void finish(std::string_view text) override { outcome = text; }

  std::optional<double> last_done;
  std::string outcome;
};

/// A repository on branch main, whose one commit has a.txt, and an empty cache beside it.
class Sandbox {
 public:
  Sandbox();

  [[nodiscard]] const std::filesystem::path& top() const { return folder_.path(); }
  [[nodiscard]] std::filesystem::path root() const { return top() / "my repo"; }

  /// Runs a script in the repository, or in a folder relative to it, and throws if it fails.
  /// `save` there commits all files.
  void shell(const std::string& script, const std::filesystem::path& where = {}) const;
  [[nodiscard]] std::string output(const std::string& script,
                                   const std::filesystem::path& where = {}) const;

  [[nodiscard]] git::Repository repository(const std::filesystem::path& where = {}) const;

  /// Returns the files of a revision. An empty name stands for the work tree.
  [[nodiscard]] git::Snapshot snapshot(std::string_view name = {},
                                       const std::filesystem::path& where = {});

  /// A "path=content" line for each file that the snapshot extracts, less git's own dot files.
  [[nodiscard]] std::string listing(const git::Snapshot& snapshot) const;

  /// Builds the work tree.
  builds::Build build(const std::string& command, std::optional<std::string> yaml = {});

  cache::Cache cache{std::filesystem::temp_directory_path(), 0};
  RecordedProgress progress;

 private:
  files::TemporaryDirectory folder_;
  ScopedVariable global_{"GIT_CONFIG_GLOBAL", (top() / "gitconfig").string()};
  ScopedVariable system_{"GIT_CONFIG_NOSYSTEM", "1"};
  ScopedVariable ceiling_{"GIT_CEILING_DIRECTORIES", top().string()};
};

/// Returns the Error that `action` throws.
[[nodiscard]] Error error_of(const std::function<void()>& action);

/// Returns the message and the hint of the Error that `action` throws.
[[nodiscard]] std::string complaint_of(const std::function<void()>& action);

}  // namespace rlbench
