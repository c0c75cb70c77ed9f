#pragma once

#include <cstddef>

namespace rlbench::threads {

/// Data that different threads write is kept this far apart. It is two lines of 64 bytes, because
/// x86 processors fetch them in pairs.
inline constexpr std::size_t cache_line = 128;

}  // namespace rlbench::threads
