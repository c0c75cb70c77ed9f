#include "workloads/replay/buffer.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "lib/error/error.hpp"
#include "workloads/replay/incoming_frames.hpp"
#include "workloads/replay/uniform_sampler.hpp"

namespace rlbench::replay {

Buffer::Buffer(std::int64_t capacity)
    : Buffer(Storage::tensors(capacity), std::make_unique<UniformSampler>()) {}

Buffer::Buffer(Storage storage, std::unique_ptr<Sampler> sampler)
    : storage_(std::move(storage)), sampler_(std::move(sampler)) {
  if (!sampler_) {
    throw Error("a replay buffer needs a sampler", "pass one, such as a UniformSampler");
  }
  if (storage_.size() > 0) {
    throw Error("a replay buffer needs storage that is empty", "write through the buffer");
  }
}

std::int64_t Buffer::size() const {
  const std::scoped_lock lock(mutex_);
  return storage_.size();
}

void Buffer::extend(const Record& frames) {
  const IncomingFrames incoming(frames);
  if (incoming.frames() == 0) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  // Once the sampler has counted the frames, the write must not fail.
  storage_.prepare(incoming);
  sampler_->before_write(storage_, incoming);
  storage_.write(incoming);
}

Record Buffer::sample(std::int64_t count) {
  if (count < 1) {
    throw Error(fmt::format("cannot sample {} frames", count), "ask for at least one");
  }
  const std::scoped_lock lock(mutex_);
  if (storage_.size() == 0) {
    throw Error("cannot sample from an empty replay buffer", "extend it first");
  }
  return sampler_->sample(storage_, count, random_);
}

Record Buffer::contents() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::int64_t> indices(static_cast<std::size_t>(storage_.size()));
  std::int64_t position = storage_.written() - storage_.size();
  for (std::int64_t& index : indices) {
    index = position++ % storage_.capacity();
  }
  return storage_.read(indices);
}

void Buffer::update_priority(std::span<const std::int64_t> indices,
                             std::span<const double> priorities) {
  const std::scoped_lock lock(mutex_);
  sampler_->update_priority(indices, priorities);
}

void Buffer::update_priority(std::span<const std::int64_t> indices,
                             std::span<const float> priorities) {
  update_priority(indices, std::vector<double>(priorities.begin(), priorities.end()));
}

void Buffer::set_beta(double beta) {
  const std::scoped_lock lock(mutex_);
  sampler_->set_beta(beta);
}

void Buffer::seed(std::uint64_t value) {
  const std::scoped_lock lock(mutex_);
  random_ = envs::Random(value);
  sampler_->restart();
}

void Buffer::clear() {
  const std::scoped_lock lock(mutex_);
  storage_.clear();
  sampler_->clear();
}

}  // namespace rlbench::replay
