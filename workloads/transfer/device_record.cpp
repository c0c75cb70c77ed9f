#include "workloads/transfer/device_record.hpp"

#include <ATen/core/Tensor.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/trajectories/keys.hpp"

namespace rlbench::transfer {
namespace {

namespace runtime = kernels::runtime;
using trajectories::mask_key;

// That of an allocation of its own, so that kernels can use their widest loads on every field.
constexpr std::int64_t alignment = 256;

}  // namespace

void DeviceRecord::lay_out(Shape shape, std::span<const Field> fields) {
  Record one_frame = std::ranges::equal(fields, one_frame_.fields())
                         ? one_frame_
                         : Record({1}, {fields.begin(), fields.end()});
  const auto frames = std::ranges::fold_left(shape, std::int64_t{1}, std::multiplies());
  std::vector<std::int64_t> offsets{0};
  for (const Field& field : fields) {
    const std::int64_t end = offsets.back() + (frames * std::ssize(one_frame.bytes(field.key)));
    offsets.push_back((end + alignment - 1) / alignment * alignment);
  }
  if (memory_.use_count() != 1 || memory_->size() < offsets.back()) {
    memory_ = std::make_shared<kernels::Buffer<std::byte>>(offsets.back());
    gpu_ = runtime::current_device();
  }
  shape_ = std::move(shape);
  frames_ = frames;
  one_frame_ = std::move(one_frame);
  offsets_ = std::move(offsets);
}

void DeviceRecord::check_source(const DeviceRecord& source, std::int64_t frames) const {
  if (&source == this) {
    throw Error("a record on the GPU cannot be filled from itself", "fill a second one");
  }
  if (source.frames_ != frames) {
    throw Error(fmt::format("the episodes call for {} frames, but the record has the shape {}",
                            frames, source.shape_),
                "give the offsets of that record's episodes");
  }
}

void DeviceRecord::upload(const Record& record) {
  runtime::synchronize();
  lay_out(record.shape(), record.fields());
  pinned_.reserve(offsets_.back());
  for (std::size_t index = 0; index < fields().size(); ++index) {
    std::ranges::copy(record.bytes(fields()[index].key), pinned_.span().begin() + offsets_[index]);
  }
  runtime::copy(memory_->span().data(), pinned_.span().data(),
                static_cast<std::size_t>(offsets_.back()));
}

void DeviceRecord::gather(const DeviceRecord& source, kernels::Span<const std::int64_t> indices) {
  check_source(source, source.frames_);
  lay_out({indices.size()}, source.fields());
  for (const Field& field : fields()) {
    kernels::gather(source.bytes(field.key), indices, bytes(field.key));
  }
}

void DeviceRecord::pad(const DeviceRecord& cat, const kernels::Episodes& episodes) {
  check_source(cat, episodes.frames());
  std::vector<Field> all(std::from_range, cat.fields());
  all.push_back({.key = mask_key, .dtype = Dtype::boolean});
  lay_out({episodes.count(), episodes.longest()}, all);
  for (const Field& field : cat.fields()) {
    episodes.pad(cat.bytes(field.key), bytes(field.key));
  }
  episodes.mask(values<bool>(mask_key));
}

void DeviceRecord::unpad(const DeviceRecord& padded, const kernels::Episodes& episodes) {
  check_source(padded, episodes.count() * episodes.longest());
  lay_out({episodes.frames()}, padded.one_frame_.without(mask_key).fields());
  for (const Field& field : fields()) {
    episodes.unpad(padded.bytes(field.key), bytes(field.key));
  }
}

Record DeviceRecord::download() const {
  if (fields().empty()) {
    return {};
  }
  Record record(shape_, {std::from_range, fields()});
  for (const Field& field : fields()) {
    const auto to = record.bytes(field.key);
    runtime::copy(to.data(), bytes(field.key).data(), to.size());
  }
  runtime::synchronize();
  return record;
}

kernels::Span<std::byte> DeviceRecord::bytes(std::string_view key) const {
  const std::int64_t size = frames_ * std::ssize(one_frame_.bytes(key));
  const auto index = std::ranges::find(fields(), key, &Field::key) - fields().begin();
  return memory_->span().part(offsets_[static_cast<std::size_t>(index)], size);
}

at::Tensor DeviceRecord::tensor(std::string_view key) const {
  using Owner = decltype(memory_);
  const at::Tensor& model = one_frame_[key];
  Shape sizes = shape_;
  sizes.append_range(model.sizes().slice(1));
  const auto memory = bytes(key);
  c10::DataPtr data(
      memory.data(), new Owner(memory_), [](void* owner) { delete static_cast<Owner*>(owner); },
      c10::Device(c10::kCUDA, static_cast<c10::DeviceIndex>(gpu_)));
  auto tensor = c10::make_intrusive<c10::TensorImpl, c10::UndefinedTensorImpl>(
      c10::Storage(c10::Storage::use_byte_size_t{}, memory.size_bytes(), std::move(data)),
      c10::DispatchKeySet(c10::DispatchKey::CUDA), model.dtype());
  tensor->set_sizes_contiguous(sizes);
  return at::Tensor(std::move(tensor));
}

}  // namespace rlbench::transfer
