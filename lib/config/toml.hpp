#pragma once

// In a debug build, toml++ would abort on some mistakes that it otherwise goes on to report.
#define TOML_ASSERT(condition) static_assert(true)  // NOLINT(*-macro-usage)
#include <toml++/toml.h>
