#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "lib/github/comment_thread.hpp"
#include "lib/github/event.hpp"
#include "lib/report/markdown.hpp"

namespace rlbench::github {

/// The runs' report as a comment that GitHub will take. Throws an Error unless they are of one
/// head, which after a workflow_run event must be that of the event.
[[nodiscard]] Comment report_comment(std::span<const model::Run> runs, report::Layout layout,
                                     const Event& event, const std::string& job);

/// The event's pull request, else the one that the runs name. Throws an Error when there is none.
[[nodiscard]] std::uint64_t pull_request_of(std::span<const model::Run> runs, const Event& event);

/// Keeps `comment` on the pull request, unless its head has moved on. After a workflow_run event,
/// it must be the one that the event is about. Returns a sentence on what was done.
[[nodiscard]] std::string post_report(Api& api, std::uint64_t number, const Comment& comment,
                                      const std::string& author, const Event& event);

}  // namespace rlbench::github
