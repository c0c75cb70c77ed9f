#pragma once

// The batch type that all the workloads pass to each other. A shape and a list of fields go in.
// Tensors come out by key, as LibTorch tensors or as spans of their memory.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace at {
class Tensor;  // Include <ATen/core/Tensor.h> to use one. It takes seconds to compile.
}

namespace rlbench {

using Shape = std::vector<std::int64_t>;

enum class Dtype : std::uint8_t { boolean, uint8, int64, float32, float64 };

template <typename Value>
consteval Dtype dtype_of() {
  if constexpr (std::is_same_v<Value, bool>) {
    return Dtype::boolean;
  } else if constexpr (std::is_same_v<Value, std::uint8_t>) {
    return Dtype::uint8;
  } else if constexpr (std::is_same_v<Value, std::int64_t>) {
    return Dtype::int64;
  } else if constexpr (std::is_same_v<Value, float>) {
    return Dtype::float32;
  } else {
    static_assert(std::is_same_v<Value, double>);
    return Dtype::float64;
  }
}

/// One entry of a record. Dots in the key nest it, as in "next.reward".
struct Field {
  std::string key;
  Dtype dtype = Dtype::float64;
  Shape shape;  ///< The shape of one frame, without the record's leading dimensions.

  bool operator==(const Field&) const = default;
};

/// Contiguous CPU tensors, by key, that share their leading dimensions. Copies share the tensors.
class Record {
 public:
  Record() = default;

  /// Allocates a tensor for each field. The values start uninitialised.
  Record(Shape shape, std::vector<Field> fields);

  /// A function that returns `size` bytes for a field's tensor, aligned for its type.
  using Memory = std::function<std::shared_ptr<std::byte>(const Field& field, std::size_t size)>;

  /// Makes a record over existing memory, such as a mapped file. Each tensor keeps its memory
  /// alive.
  Record(Shape shape, std::vector<Field> fields, const Memory& memory);

  /// The leading dimensions.
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t frames() const;
  [[nodiscard]] std::span<const Field> fields() const;
  [[nodiscard]] bool contains(std::string_view key) const;

  [[nodiscard]] const at::Tensor& operator[](std::string_view key) const;

  /// The tensor's memory, in row-major order.
  [[nodiscard]] std::span<std::byte> bytes(std::string_view key) const;

  /// Returns the tensor's values. Throws unless their type is `Value`.
  template <typename Value>
  [[nodiscard]] std::span<Value> values(std::string_view key) const {
    const auto memory = bytes(key, dtype_of<Value>());
    return {reinterpret_cast<Value*>(memory.data()), memory.size() / sizeof(Value)};
  }

  /// A copy of the first `steps` along the last leading dimension, which is time.
  [[nodiscard]] Record first_steps(std::int64_t steps) const;

  /// Returns a record that shares all the tensors but the one called `key`, which need not exist.
  [[nodiscard]] Record without(std::string_view key) const;

 private:
  struct Entries;

  [[nodiscard]] std::size_t index_of(std::string_view key) const;
  [[nodiscard]] std::span<std::byte> bytes(std::string_view key, Dtype expected) const;

  Shape shape_;
  std::shared_ptr<const Entries> entries_;
};

}  // namespace rlbench
