#pragma once

// In a debug build, toml++ would abort on some mistakes that it otherwise goes on to report.
#define TOML_ASSERT(condition) static_assert(true)  // NOLINT(*-macro-usage)
#include <toml++/toml.h>

#include <string>
#include <string_view>

namespace rlbench::config {

/// Throws an Error that names `source`, its line and the cause, and has `hint` as the next step.
[[nodiscard]] toml::table parse_toml(std::string_view text, const std::string& source,
                                     const std::string& hint = "mend that line");

}  // namespace rlbench::config
