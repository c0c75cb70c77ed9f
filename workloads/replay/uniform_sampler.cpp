#include "workloads/replay/uniform_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::replay {

Record UniformSampler::sample(const Storage& storage, std::int64_t count, envs::Random& random) {
  std::vector<std::int64_t> indices(static_cast<std::size_t>(count));
  std::ranges::generate(indices, [&, size = storage.size()] { return draw_below(random, size); });
  return storage.read(indices);
}

Record WithoutReplacementSampler::sample(const Storage& storage, std::int64_t count,
                                         envs::Random& random) {
  if (last_ == LastBatch::drop && count > storage.size()) {
    throw Error(
        fmt::format("cannot draw {} of {} frames without replacement", count, storage.size()),
        "draw fewer, add frames, or allow short samples with LastBatch::keep");
  }
  for (std::int64_t slot = std::ssize(order_); slot < storage.size(); ++slot) {
    order_.push_back(slot);
  }
  const auto wanted = static_cast<std::size_t>(count);
  if (order_.size() - drawn_ < (last_ == LastBatch::drop ? wanted : 1)) {
    drawn_ = 0;
  }
  const auto rest = std::span(order_).subspan(drawn_);
  const auto chosen = rest.first(std::min(wanted, rest.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const auto others = rest.subspan(i);
    std::swap(chosen[i], others[static_cast<std::size_t>(draw_below(random, std::ssize(others)))]);
  }
  Record result = storage.read(chosen);
  drawn_ += chosen.size();
  return result;
}

void WithoutReplacementSampler::restart() {
  order_.clear();
  drawn_ = 0;
}

}  // namespace rlbench::replay
