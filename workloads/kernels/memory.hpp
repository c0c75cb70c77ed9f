#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "workloads/kernels/runtime.hpp"

namespace rlbench::kernels {

/// Values in a device's memory, which the host must not read or write.
template <typename Value>
class Span {
 public:
  Span() = default;
  explicit Span(Value* data, std::int64_t size) : data_(data), size_(size) {}

  template <typename Mutable>
    requires std::is_same_v<const Mutable, Value>
  Span(Span<Mutable> other) : data_(other.data()), size_(other.size()) {}

  [[nodiscard]] Value* data() const { return data_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::size_t size_bytes() const {
    return static_cast<std::size_t>(size_) * sizeof(Value);
  }

  [[nodiscard]] Span part(std::int64_t first, std::int64_t count) const {
    if (first < 0 || count < 0 || count > size_ - first) {
      throw std::out_of_range("there are no " + std::to_string(count) + " values from position " +
                              std::to_string(first) + " among " + std::to_string(size_));
    }
    return Span(data_ + first, count);
  }

  /// Views the same memory as values of another type.
  template <typename Other>
  [[nodiscard]] Span<Other> as() const {
    return Span<Other>(reinterpret_cast<Other*>(data_),
                       static_cast<std::int64_t>(size_bytes() / sizeof(Other)));
  }

 private:
  Value* data_ = nullptr;
  std::int64_t size_ = 0;
};

/// Throws std::invalid_argument unless `what` has the size that the other arguments call for.
inline void expect_size(const char* what, std::int64_t size, std::int64_t expected) {
  if (size != expected) {
    throw std::invalid_argument(std::string("the size of ") + what + " is " + std::to_string(size) +
                                ", but the other arguments call for " + std::to_string(expected));
  }
}

/// Copies values to the device and waits for the copy, so `from` may change afterwards.
template <typename Value>
void upload(std::span<const std::type_identity_t<Value>> from, Span<Value> to) {
  expect_size("the destination", to.size(), std::ssize(from));
  runtime::copy(to.data(), from.data(), to.size_bytes());
  runtime::synchronize();
}

/// Copies values to the host, once the queued work has finished.
template <typename Value>
[[nodiscard]] std::vector<std::remove_const_t<Value>> download(Span<Value> from) {
  std::vector<std::remove_const_t<Value>> values(static_cast<std::size_t>(from.size()));
  runtime::copy(values.data(), from.data(), from.size_bytes());
  runtime::synchronize();
  return values;
}

/// Owns values on the device that was current when it was made, or in pinned memory.
template <typename Value, runtime::Memory Where = runtime::Memory::device>
class Buffer {
  static_assert(std::is_trivially_copyable_v<Value>);
  static constexpr bool on_device = Where == runtime::Memory::device;

 public:
  Buffer() = default;

  /// Allocates `size` uninitialised values.
  explicit Buffer(std::int64_t size) : size_(size) {
    if (size < 0 || size > PTRDIFF_MAX / static_cast<std::int64_t>(sizeof(Value))) {
      throw std::length_error("a buffer cannot hold " + std::to_string(size) + " values");
    }
    if (size > 0) {
      values_.reset(static_cast<Value*>(
          runtime::allocate(static_cast<std::size_t>(size) * sizeof(Value), Where)));
    }
  }

  explicit Buffer(std::span<const Value> values)
    requires on_device
      : Buffer(std::ssize(values)) {
    upload(values, span());
  }

  [[nodiscard]] std::int64_t size() const { return values_ ? size_ : 0; }

  /// Returns the values: as a Span on the device, or as a std::span in pinned memory.
  [[nodiscard]] auto span() const {
    if constexpr (on_device) {
      return Span<Value>(values_.get(), size());
    } else {
      return std::span<Value>(values_.get(), static_cast<std::size_t>(size()));
    }
  }

  /// Makes room for at least `count` values, which may lose those that it holds.
  void reserve(std::int64_t count) {
    if (count > size()) {
      values_.reset();
      *this = Buffer(count);
    }
  }

 private:
  struct Release {
    void operator()(Value* values) const noexcept { runtime::release(values, Where); }
  };

  std::unique_ptr<Value, Release> values_;
  std::int64_t size_ = 0;
};

template <typename Value>
using PinnedBuffer = Buffer<Value, runtime::Memory::pinned>;

}  // namespace rlbench::kernels
