#pragma once

// What reports say about the changed code that benchmarks run, or do not run.

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "lib/model/comparison.hpp"

namespace rlbench::report {

/// Writes one piece of changed code in a report's format.
using CodeFormat = std::function<std::string(const model::ChangedCode&)>;

/// "step (envs/walk.py:12)".
[[nodiscard]] std::string plain_code(const model::ChangedCode& code);

/// As plain_code, in Markdown. It is a link if `repository_page` and head's commit are known.
[[nodiscard]] CodeFormat markdown_code(const std::string& repository_page,
                                       const model::Comparison& comparison);

/// The note on the changed code that a regression uses, if it has any.
[[nodiscard]] std::optional<std::string> changes_note(const model::Row& row,
                                                      const CodeFormat& format = plain_code);

/// How many pieces of code a sentence names.
inline constexpr std::size_t named_code = 5;

/// The sentence on the changed functions that no benchmark runs, if there are any.
[[nodiscard]] std::optional<std::string> not_run_note(const model::Comparison& comparison,
                                                      const CodeFormat& format = plain_code);

}  // namespace rlbench::report
