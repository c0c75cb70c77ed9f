#pragma once

// The only folder that knows GitHub. In: the GITHUB_* variables, which are read once, into a
// Context, and the event that they name. Out: the commits of a change, and for a Comparison the
// job's summary, outputs and annotations, and a comment on the pull request.

#include <cstdint>
#include <optional>
#include <string>

namespace rlbench::github {

/// What GitHub Actions says about the job that this process is part of. What is unset is empty.
struct Context {
  bool inside_actions = false;
  std::string event_name;
  std::string event_path;
  std::string repository;
  /// The addresses of the site and of its API, with no final slash.
  std::string server_url;
  std::string api_url;
  std::string token;
  std::string sha;
  std::string ref;
  std::optional<std::uint64_t> run_id;
  /// What tells this job from the others of its run, and is the same in the next run.
  std::string job;
  /// The files that take the step's summary and its outputs.
  std::string summary_file;
  std::string output_file;

  /// The web page of the repository `name`, or else of the job's; empty when that is unknown.
  [[nodiscard]] std::string repository_page(const std::string& name = {}) const;
};

/// Reads this process's variables. Inside Actions it takes the token out of them, so that no
/// `pass_env` of a pull request's can reach it.
[[nodiscard]] Context take_context();

}  // namespace rlbench::github
