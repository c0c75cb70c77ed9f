#pragma once

#include <expected>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/process/command.hpp"
#include "lib/process/run.hpp"

namespace rlbench::git {

/// Runs git on one repository, with its hooks, monitors and housekeeping off.
class Git {
 public:
  using Arguments = std::vector<std::string>;

  Git(std::filesystem::path git_directory, std::filesystem::path work_tree);

  /// The repository that `directory` is in, or git's reason why there is none.
  [[nodiscard]] static std::expected<Git, std::string> find(const std::filesystem::path& directory,
                                                            process::Environment environment);

  /// A copy that runs with one more environment variable.
  [[nodiscard]] Git with(const std::string& name, const std::string& value) const;
  /// A copy that runs with one more setting, which is kept off its command line.
  [[nodiscard]] Git configured(const std::string& key, const std::string& value) const;
  /// A copy that also reads the objects in the folder `store`, and the LFS objects beside it.
  [[nodiscard]] Git reading(const std::filesystem::path& store) const;
  /// A copy that works on other files.
  [[nodiscard]] Git in(const std::filesystem::path& work_tree) const;

  [[nodiscard]] process::Captured attempt(const Arguments& arguments,
                                          std::string_view input = {}) const;
  /// The output less a final newline, or nothing when git fails.
  [[nodiscard]] std::optional<std::string> query(const Arguments& arguments) const;
  /// The output less a final newline. Throws an Error that quotes git when it fails.
  [[nodiscard]] std::string output(const Arguments& arguments, std::string_view input = {}) const;
  void run(const Arguments& arguments, std::string_view input = {}) const;

  [[nodiscard]] const std::filesystem::path& git_directory() const { return git_directory_; }
  /// What linked worktrees share: objects, refs and configuration.
  [[nodiscard]] std::filesystem::path common_directory() const;
  [[nodiscard]] const std::filesystem::path& work_tree() const { return work_tree_; }

 private:
  std::filesystem::path git_directory_;
  std::filesystem::path work_tree_;
  process::Environment environment_;
};

/// `environment` less the variables that tie git to one repository, as a hook inherits them.
[[nodiscard]] process::Environment without_repository(process::Environment environment);

}  // namespace rlbench::git
