#pragma once

#include <cstdint>
#include <rlbench/harness.hpp>

#include "workloads/record/record.hpp"

namespace rlbench::benchmarks {

/// Hashes every field but the trajectory ids, which can depend on the timing of threads.
inline std::uint64_t digest_of(const Record& record) {
  std::uint64_t result = 0;
  for (const Field& field : record.fields()) {
    if (field.key != "collector.traj_ids") {
      result = digest(record.bytes(field.key), result);
    }
  }
  return result;
}

}  // namespace rlbench::benchmarks
