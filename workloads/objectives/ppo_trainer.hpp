#pragma once

#include <cstdint>
#include <vector>

#include "workloads/collectors/single_collector.hpp"
#include "workloads/envs/random.hpp"
#include "workloads/objectives/adam.hpp"
#include "workloads/objectives/losses.hpp"
#include "workloads/value/estimators.hpp"

namespace rlbench::objectives {

struct TrainingSettings {
  std::int64_t frames_per_batch = 2048;
  std::int64_t minibatch_size = 256;
  int epochs = 10;
  double learning_rate = 1e-3;
  /// The actor and the critic each have two hidden layers of this size.
  std::int64_t layer_size = 64;
  value::Discount discount;
  PpoSettings loss{.entropy_weight = 0};
  std::uint64_t seed = 0;
  at::Device device = at::kCPU;
};

/// Trains a policy with PPO. It reads all the floating-point observations, and its actions span
/// the environment's bounds. On the CPU, the seed decides every result.
class PpoTrainer {
 public:
  PpoTrainer(envs::EnvBatch envs, const TrainingSettings& settings);

  /// Collects a batch, estimates its advantages, and takes the epochs' steps of Adam. Returns the
  /// return of each episode that ended in the batch.
  std::vector<double> iterate();

  [[nodiscard]] const PpoNetworks& networks() const { return networks_; }
  [[nodiscard]] std::int64_t frames() const { return collector_.frames_delivered(); }

 private:
  [[nodiscard]] PpoBatch prepare(const Record& frames) const;
  void learn(const PpoBatch& batch);
  [[nodiscard]] std::vector<double> ended_returns(const Record& frames);

  TrainingSettings settings_;
  envs::Spec spec_;
  PpoNetworks networks_;
  Adam adam_;
  envs::Random random_;
  /// What each environment's episode has earned so far.
  std::vector<double> returns_;
  collectors::SingleCollector collector_;
};

}  // namespace rlbench::objectives
