#pragma once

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

  /// One copy for all the fields, through a pinned buffer. It first waits for the queued work,
  /// which may still be reading that buffer. `record` may change at once.
  void upload(const Record& record);

  /// The frames of `source` that `indices` name, counted in row-major order.
  void gather(const DeviceRecord& source, kernels::Span<const std::int64_t> indices);

  /// As trajectories::pad and trajectories::unpad.
  void pad(const DeviceRecord& cat, const kernels::Episodes& episodes);
  void unpad(const DeviceRecord& padded, const kernels::Episodes& episodes);

  /// Waits for the queued work.
  [[nodiscard]] Record download() const;

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::span<const Field> fields() const { return one_frame_.fields(); }

  /// Good until the record is filled again.
  [[nodiscard]] kernels::Span<std::byte> bytes(std::string_view key) const;

  /// Throws unless the field holds this type.
  template <typename Value>
  [[nodiscard]] kernels::Span<Value> values(std::string_view key) const {
    static_cast<void>(one_frame_.values<Value>(key));
    return bytes(key).as<Value>();
  }

  /// A CUDA tensor over the same memory, for a LibTorch that has CUDA. While it lives, filling the
  /// record again takes new memory.
  [[nodiscard]] at::Tensor tensor(std::string_view key) const;

 private:
  void lay_out(Shape shape, std::span<const Field> fields);
  void check_source(const DeviceRecord& source, std::int64_t frames) const;

  Shape shape_;
  std::int64_t frames_ = 0;
  /// On the host. It knows each field's type and size.
  Record one_frame_;
  /// Of each field in `memory_`, and then of their end.
  std::vector<std::int64_t> offsets_;
  std::shared_ptr<kernels::Buffer<std::byte>> memory_;
  int gpu_ = 0;
  kernels::PinnedBuffer<std::byte> pinned_;
};

}  // namespace rlbench::transfer
