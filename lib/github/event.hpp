#pragma once

// What GitHub Actions says about the run that this process is part of.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/revision/change.hpp"
#include "lib/revision/details.hpp"

namespace rlbench::github {

/// What does not apply to the kind of event is empty.
struct Event {
  std::string name;
  std::string base_sha;
  std::string head_sha;
  /// In a merge queue, that of the group's last entry.
  std::optional<std::uint64_t> pull_request;
  std::vector<std::string> labels;
  /// A push's.
  std::optional<revision::Details> head_commit;
  std::string clone_url;

  /// The run that a workflow_run event follows.
  struct Trigger {
    std::optional<std::uint64_t> id;
    std::string event;
    std::string conclusion;
    std::string head_repository;
    std::string head_branch;
  };
  std::optional<Trigger> trigger;
};

[[nodiscard]] bool inside_actions();

/// Empty without $GITHUB_EVENT_PATH.
[[nodiscard]] Event current_event();

/// The change that a pull_request, merge_group or push event is about. Throws an Error for others.
[[nodiscard]] revision::Change change_of(const Event& event);

[[nodiscard]] revision::Host host_of(const Event& event);

/// The web page of `repository`, or of $GITHUB_REPOSITORY; empty without $GITHUB_SERVER_URL.
[[nodiscard]] std::string repository_page(const std::string& repository = {});

/// A whole SHA-1 or SHA-256, in lower case.
[[nodiscard]] bool is_hash(const std::string& text);

}  // namespace rlbench::github
