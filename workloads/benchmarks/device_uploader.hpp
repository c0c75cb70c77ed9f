#pragma once

#include <cstdint>
#include <optional>
#include <rlbench/harness.hpp>
#include <utility>

#include "workloads/benchmarks/digest.hpp"
#include "workloads/transfer/device_record.hpp"

namespace rlbench::benchmarks {

/// The harness has made the primary device the thread's own.
inline bool on_gpu(const State& state) { return state.devices().front() != "cpu"; }

/// Takes a benchmark's batches to its primary device, and holds the last.
class DeviceUploader {
 public:
  explicit DeviceUploader(const State& state) {
    if (on_gpu(state)) {
      device_.emplace();
    }
  }

  void upload(Record batch) {
    if (device_) {
      device_->upload(batch);
    }
    last_ = std::move(batch);
  }

  [[nodiscard]] std::uint64_t digest() const {
    return digest_of(device_ ? device_->download() : last_);
  }

 private:
  Record last_;
  std::optional<transfer::DeviceRecord> device_;
};

}  // namespace rlbench::benchmarks
