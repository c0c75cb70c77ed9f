#pragma once

// The event that started the workflow.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/formats/output_folder.hpp"
#include "lib/git/change.hpp"
#include "lib/git/commit_info.hpp"
#include "lib/github/context.hpp"

namespace rlbench::github {

/// The fields of an event that rlbench uses. What does not apply to its kind is empty.
struct Event {
  std::string name;
  std::string base_sha;
  std::string head_sha;
  /// The pull request's number; in a merge queue, that of the group's last entry.
  std::optional<std::uint64_t> pull_request;
  std::vector<std::string> labels;
  /// The commit that a push brought last.
  std::optional<git::CommitInfo> head_commit;
  git::Host host;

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

/// Reads the event's file, if there is one.
[[nodiscard]] Event read_event(const Context& context);

/// Whether the event is a pull_request, a merge_group or a push, and so is about a change.
[[nodiscard]] bool is_about_a_change(const Context& context);

/// The change that such an event is about. Throws an Error for the others.
[[nodiscard]] git::Change change_of(const Context& context);

/// What an output folder records of the job. An event that cannot be read adds nothing.
[[nodiscard]] formats::RunMetadata metadata_of(const Context& context,
                                               const model::Comparison& comparison);

/// The comparison of a job that could judge nothing, with as much as is known of its commits.
[[nodiscard]] model::Comparison unjudged(const Context& context, const std::string& device);

/// Whether `text` is a whole SHA-1 or SHA-256, in lower case.
[[nodiscard]] bool is_hash(const std::string& text);

}  // namespace rlbench::github
