#pragma once

// This folder registers the workloads with the harness. A benchmark takes its seed and devices from
// a `State`, and gives back a call to time, the number of items in it and a digest of its output.
// This header has what most of them share: the upload of each batch to the benchmark's device.

#include <cstdint>
#include <optional>
#include <rlbench/harness.hpp>
#include <utility>

#include "workloads/benchmarks/digest.hpp"
#include "workloads/transfer/device_record.hpp"

namespace rlbench::benchmarks {

/// Whether the benchmark's primary device is a GPU. The harness has made it the current device.
inline bool on_gpu(const State& state) { return state.devices().front() != "cpu"; }

/// Uploads a benchmark's batches to its GPU, if it has one, and keeps the last for the digest.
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
