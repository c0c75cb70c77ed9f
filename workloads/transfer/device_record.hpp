#pragma once

// Whole records on a GPU. A `Record` goes in through `upload`, and can be gathered, padded and
// unpadded there. Its fields come out as device spans, as CUDA tensors or through `download`.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "workloads/kernels/memory.hpp"
#include "workloads/kernels/rows.hpp"
#include "workloads/record/record.hpp"

namespace rlbench::transfer {

/// A record in the memory of the calling thread's GPU. It is meant to be filled again and again,
/// and allocates only to grow. Whatever fills it queues the work on the default stream, and
/// returns.
class DeviceRecord {
 public:
  DeviceRecord() = default;
  DeviceRecord(const DeviceRecord&) = delete;
  DeviceRecord& operator=(const DeviceRecord&) = delete;
  DeviceRecord(DeviceRecord&&) = default;
  DeviceRecord& operator=(DeviceRecord&&) = default;
  ~DeviceRecord() = default;

  /// Uploads all the fields in one copy, through a pinned buffer. It first waits for the queued
  /// work, which may still be reading that buffer. `record` may change at once.
  void upload(const Record& record);

  /// Fills this record with the frames of `source` that `indices` name, counted in row-major order.
  void gather(const DeviceRecord& source, kernels::Span<const std::int64_t> indices);

  /// `pad` and `unpad` fill this record as trajectories::pad and trajectories::unpad would.
  void pad(const DeviceRecord& cat, const kernels::Episodes& episodes);
  void unpad(const DeviceRecord& padded, const kernels::Episodes& episodes);

  /// Copies the record to the host, once the queued work has finished.
  [[nodiscard]] Record download() const;

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::span<const Field> fields() const { return one_frame_.fields(); }

  /// A field's device memory, which is valid until the record is filled again.
  [[nodiscard]] kernels::Span<std::byte> bytes(std::string_view key) const;

  /// Returns a field's values. Throws unless their type is `Value`.
  template <typename Value>
  [[nodiscard]] kernels::Span<Value> values(std::string_view key) const {
    static_cast<void>(one_frame_.values<Value>(key));
    return bytes(key).as<Value>();
  }

  /// Returns a CUDA tensor over a field's memory, for a LibTorch that has CUDA. While it lives,
  /// filling the record again takes new memory.
  [[nodiscard]] at::Tensor tensor(std::string_view key) const;

 private:
  void lay_out(Shape shape, std::span<const Field> fields);
  void check_source(const DeviceRecord& source, std::int64_t frames) const;

  Shape shape_;
  std::int64_t frames_ = 0;
  /// A record of one frame on the host, which knows each field's type and size.
  Record one_frame_;
  /// Where each field starts in `memory_`, and then where the last one ends.
  std::vector<std::int64_t> offsets_;
  std::shared_ptr<kernels::Buffer<std::byte>> memory_;
  int gpu_ = 0;
  kernels::PinnedBuffer<std::byte> pinned_;
};

}  // namespace rlbench::transfer
