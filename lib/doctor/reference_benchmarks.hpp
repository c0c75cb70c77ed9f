#pragma once

// Fixed work to measure the machine with.

namespace rlbench::doctor {

inline constexpr const char* one_thread = "one thread";
inline constexpr const char* two_threads = "two threads";

/// Makes this process a worker for those two benchmarks. Returns its exit status.
[[nodiscard]] int serve_reference_benchmarks();

}  // namespace rlbench::doctor
