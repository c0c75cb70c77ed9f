#include "workloads/record/record.hpp"

#include <ATen/core/Tensor.h>
#include <c10/core/CPUAllocator.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <new>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"

namespace rlbench {
namespace {

c10::ScalarType scalar_type(Dtype dtype) {
  switch (dtype) {
    case Dtype::boolean:
      return c10::kBool;
    case Dtype::uint8:
      return c10::kByte;
    case Dtype::int64:
      return c10::kLong;
    case Dtype::float32:
      return c10::kFloat;
    case Dtype::float64:
      return c10::kDouble;
  }
  std::unreachable();
}

c10::Storage wrap_storage(std::shared_ptr<std::byte> memory, std::int64_t size) {
  using Owner = std::shared_ptr<std::byte>;
  std::byte* const start = memory.get();
  c10::DataPtr data(
      start, new Owner(std::move(memory)), [](void* owner) { delete static_cast<Owner*>(owner); },
      c10::Device(c10::kCPU));
  return {c10::Storage::use_byte_size_t{}, static_cast<std::size_t>(size), std::move(data)};
}

// Aligned by hand. The scraps that posix_memalign leaves around a block keep it from being used
// again at the same size, so a loop of equal batches wanders through cold memory.
c10::Storage allocate_storage(std::size_t size) {
  constexpr std::size_t cache_line = 64;
  // Filling a large tensor is mostly page faults. In huge pages there are 512 times fewer.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  const std::size_t alignment = size >= huge_page ? huge_page : cache_line;
  // An end that fills most of a huge page gets one too.
  const std::size_t huge = size >= huge_page ? (size + (huge_page / 2)) / huge_page * huge_page : 0;
  std::size_t room = std::max(size, huge) + alignment;
  void* const block = ::operator new(room, std::nothrow);
  if (block == nullptr) {
    throw Error(fmt::format("cannot allocate {} bytes of memory", size),
                "ask for a number of frames that fits in memory");
  }
  void* start = block;
  std::align(alignment, size, start, room);
  if (huge > 0) {
    ::madvise(start, huge, MADV_HUGEPAGE);
  }
  c10::DataPtr data(
      start, block, [](void* whole) { ::operator delete(whole); }, c10::Device(c10::kCPU));
  return {c10::Storage::use_byte_size_t{}, size, std::move(data), c10::GetCPUAllocator(),
          /*resizable=*/true};
}

// Gives what at::empty would, without the dispatcher and the library of operators behind it.
at::Tensor allocate(Shape shape, const Field& field, const Record::Memory& memory) {
  shape.insert(shape.end(), field.shape.begin(), field.shape.end());
  const auto type = c10::scalarTypeToTypeMeta(scalar_type(field.dtype));
  auto size = static_cast<std::int64_t>(type.itemsize());
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(size, extent, &size)) {
      throw Error(fmt::format("'{}' cannot have the shape {}", field.key, shape),
                  "ask for a number of frames that fits in memory");
    }
  }
  auto storage = memory ? wrap_storage(memory(field, static_cast<std::size_t>(size)), size)
                        : allocate_storage(static_cast<std::size_t>(size));
  auto tensor = c10::make_intrusive<c10::TensorImpl, c10::UndefinedTensorImpl>(
      std::move(storage), c10::DispatchKeySet(c10::DispatchKey::CPU), type);
  tensor->set_sizes_contiguous(shape);
  return at::Tensor(std::move(tensor));
}

}  // namespace

struct Record::Entries {
  std::vector<Field> fields;
  std::vector<at::Tensor> tensors;
};

Record::Record(Shape shape, std::vector<Field> fields)
    : Record(std::move(shape), std::move(fields), nullptr) {}

Record::Record(Shape shape, std::vector<Field> fields, const Memory& memory)
    : shape_(std::move(shape)) {
  auto entries = std::make_shared<Entries>();
  entries->tensors.reserve(fields.size());
  for (const Field& field : fields) {
    if (std::ranges::count(fields, field.key, &Field::key) > 1) {
      throw Error(fmt::format("two fields of a record are called '{}'", field.key), "rename one");
    }
    entries->tensors.push_back(allocate(shape_, field, memory));
  }
  entries->fields = std::move(fields);
  entries_ = std::move(entries);
}

std::int64_t Record::frames() const {
  return entries_ ? std::ranges::fold_left(shape_, std::int64_t{1}, std::multiplies()) : 0;
}

std::span<const Field> Record::fields() const {
  return entries_ ? entries_->fields : std::span<const Field>();
}

bool Record::contains(std::string_view key) const {
  return std::ranges::contains(fields(), key, &Field::key);
}

std::size_t Record::index_of(std::string_view key) const {
  const auto all = fields();
  if (const auto found = std::ranges::find(all, key, &Field::key); found != all.end()) {
    return static_cast<std::size_t>(found - all.begin());
  }
  std::vector<std::string> keys(all.size());
  std::ranges::transform(all, keys.begin(), &Field::key);
  throw Error(fmt::format("the record has no '{}'", key),
              suggest(key, keys, fmt::format("its keys are {}", keys)));
}

const at::Tensor& Record::operator[](std::string_view key) const {
  const std::size_t index = index_of(key);
  return entries_->tensors[index];
}

std::span<std::byte> Record::bytes(std::string_view key) const {
  const at::Tensor& tensor = (*this)[key];
  return {static_cast<std::byte*>(tensor.mutable_data_ptr()), tensor.nbytes()};
}

std::span<std::byte> Record::bytes(std::string_view key, Dtype expected) const {
  if (const auto held = (*this)[key].scalar_type(); held != scalar_type(expected)) {
    throw Error(fmt::format("'{}' holds {}, not {}", key, c10::toString(held),
                            c10::toString(scalar_type(expected))),
                "read it as the type that it holds");
  }
  return bytes(key);
}

Record Record::first_steps(std::int64_t steps) const {
  if (shape_.empty() || steps < 0 || steps > shape_.back()) {
    throw Error(fmt::format("a record of shape {} has no first {} steps", shape_, steps),
                "ask for no more than its last dimension");
  }
  Shape shape = shape_;
  shape.back() = steps;
  Record result(std::move(shape), entries_->fields);
  if (result.frames() == 0) {
    return result;
  }
  const auto rows = static_cast<std::size_t>(result.frames() / steps);
  for (const Field& field : fields()) {
    const auto from = bytes(field.key);
    const auto to = result.bytes(field.key);
    const std::size_t kept = to.size() / rows;
    for (std::size_t row = 0; row < rows; ++row) {
      std::ranges::copy(from.subspan(row * (from.size() / rows), kept),
                        to.subspan(row * kept).begin());
    }
  }
  return result;
}

Record Record::without(std::string_view key) const {
  Record result = *this;
  if (contains(key)) {
    const auto index = static_cast<std::ptrdiff_t>(index_of(key));
    auto entries = std::make_shared<Entries>(*entries_);
    entries->fields.erase(entries->fields.begin() + index);
    entries->tensors.erase(entries->tensors.begin() + index);
    result.entries_ = std::move(entries);
  }
  return result;
}

}  // namespace rlbench
