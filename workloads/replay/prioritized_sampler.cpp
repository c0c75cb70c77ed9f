#include "workloads/replay/prioritized_sampler.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "lib/error/error.hpp"

namespace rlbench::replay {
namespace {

constexpr std::string_view error_key = "td_error";
constexpr std::string_view weight_key = "priority_weight";

template <typename Value, typename Stored>
std::vector<Value> largest_errors(const IncomingFrames& incoming) {
  const auto errors = incoming.record().values<Stored>(error_key);
  const std::size_t width = errors.size() / static_cast<std::size_t>(incoming.record().frames());
  if (width == 0) {
    throw Error("'td_error' has no values", "give it at least one for each frame, or leave it out");
  }
  std::vector<Value> result;
  result.reserve(static_cast<std::size_t>(incoming.frames()));
  for (const Run& run : incoming.runs()) {
    for (std::size_t frame = run.first; frame < run.first + run.count; ++frame) {
      const auto own = errors.subspan(frame * width, width);
      // A NaN is passed on, to be refused.
      const auto nan = std::ranges::find_if(own, [](Stored error) { return std::isnan(error); });
      result.push_back(static_cast<Value>(nan == own.end() ? std::ranges::max(own) : *nan));
    }
  }
  return result;
}

template <typename Value>
std::vector<Value> first_priorities(const IncomingFrames& incoming, Value otherwise) {
  const auto fields = incoming.record().fields();
  const auto errors = std::ranges::find(fields, error_key, &Field::key);
  if (errors == fields.end()) {
    return std::vector<Value>(static_cast<std::size_t>(incoming.frames()), otherwise);
  }
  return errors->dtype == Dtype::float64 ? largest_errors<Value, double>(incoming)
                                         : largest_errors<Value, float>(incoming);
}

}  // namespace

template <typename Value>
PrioritizedSampler<Value>::PrioritizedSampler(const Prioritization& settings)
    : settings_(settings) {
  settings.check();
}

template <typename Value>
Priorities<Value>& PrioritizedSampler<Value>::filled() {
  if (!priorities_) {
    throw Error("the replay buffer is empty, so it has no priorities", "extend it first");
  }
  return *priorities_;
}

template <typename Value>
Record PrioritizedSampler<Value>::sample(const Storage& storage, std::int64_t count,
                                         envs::Random& random) {
  std::vector<std::int64_t> indices(static_cast<std::size_t>(count));
  std::vector<Value> weights(indices.size());
  filled().draw(random, indices, weights);
  const std::array extra{Field{.key = std::string(weight_key), .dtype = dtype_of<Value>()}};
  Record result = storage.read(indices, extra);
  std::ranges::copy(weights, result.values<Value>(weight_key).begin());
  return result;
}

template <typename Value>
void PrioritizedSampler<Value>::before_write(const Storage& storage,
                                             const IncomingFrames& incoming) {
  if (incoming.record().contains(weight_key)) {
    throw Error("cannot store a field called 'priority_weight', since samples add their own",
                "rename it, or leave it out with Record::without");
  }
  auto& priorities =
      priorities_ ? *priorities_ : priorities_.emplace(storage.capacity(), settings_);
  priorities.append(first_priorities(incoming, priorities.largest()));
}

template <typename Value>
void PrioritizedSampler<Value>::update_priority(std::span<const std::int64_t> indices,
                                                std::span<const double> priorities) {
  std::vector<Value> converted(priorities.size());
  std::ranges::transform(priorities, converted.begin(),
                         [](double priority) { return static_cast<Value>(priority); });
  filled().update(indices, converted);
}

template <typename Value>
void PrioritizedSampler<Value>::set_beta(double beta) {
  Prioritization{.beta = beta}.check();
  settings_.beta = beta;
  if (priorities_) {
    priorities_->set_beta(beta);
  }
}

template class PrioritizedSampler<float>;
template class PrioritizedSampler<double>;

}  // namespace rlbench::replay
