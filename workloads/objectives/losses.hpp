#pragma once

// The losses of PPO, SAC and DQN, as TorchRL defines them by default. Each is a mean over the
// batch. A `noise` holds standard normal values in the shape of the actions.

#include <ATen/core/Tensor.h>

#include <array>

#include "workloads/objectives/layers.hpp"

namespace rlbench::objectives {

/// A network whose first layers, the trunk, see the observation alone. It may have none.
struct TrunkAndHead {
  Layers trunk;
  Layers head;
};

/// The actor gives a TanhNormal's parameters, and the critic one value. Both read the trunk.
struct PpoNetworks {
  Layers trunk;
  Layers actor;
  Layers critic;
};

/// All have the same leading dimensions, of any number. Only the first two have a further one.
struct PpoBatch {
  at::Tensor observation;
  at::Tensor action;
  /// The log density of the action under the policy that chose it.
  at::Tensor log_prob;
  at::Tensor advantage;
  at::Tensor value_target;
};

struct PpoSettings {
  double clip_epsilon = 0.2;
  double entropy_weight = 0.01;
  double critic_weight = 1;
};

struct PpoLoss {
  at::Tensor objective;
  at::Tensor entropy;
  at::Tensor critic;

  [[nodiscard]] at::Tensor total() const { return objective.add(entropy).add(critic); }
};

/// The clipped objective, a bonus for the entropy of one draw, and a smooth L1 loss of the critic.
[[nodiscard]] PpoLoss ppo_loss(const PpoNetworks& networks, const PpoBatch& batch,
                               const at::Tensor& noise, const PpoSettings& settings = {});

/// N transitions. `reward` is [N], and `terminated` is [N] of bool.
struct Transitions {
  at::Tensor observation;
  at::Tensor action;
  at::Tensor reward;
  at::Tensor terminated;
  at::Tensor next_observation;
};

/// The head of a Q network reads its trunk's output joined with the action.
struct SacNetworks {
  TrunkAndHead actor;
  std::array<TrunkAndHead, 2> q;
  std::array<TrunkAndHead, 2> target_q;
  /// The logarithm of the entropy's weight, a scalar.
  at::Tensor log_alpha;
};

struct SacLoss {
  at::Tensor actor;
  at::Tensor q;
  at::Tensor alpha;
  /// For each transition, the larger error of the Q networks, as its priority.
  at::Tensor td_error;

  [[nodiscard]] at::Tensor total() const { return actor.add(q).add(alpha); }
};

/// SAC with two Q networks and a learned alpha, which aims at an entropy of -1 for each action.
/// `noise` draws the actions for the observations, and `next_noise` those for the next ones.
[[nodiscard]] SacLoss sac_loss(const SacNetworks& networks, const Transitions& batch,
                               const at::Tensor& noise, const at::Tensor& next_noise,
                               double gamma = 0.99);

struct DqnLoss {
  at::Tensor loss;
  /// For each transition, its squared error, as its priority.
  at::Tensor td_error;

  [[nodiscard]] at::Tensor total() const { return loss; }
};

/// The squared error against the target network's best action. The actions are [N] of int64.
[[nodiscard]] DqnLoss dqn_loss(const Layers& q, const Layers& target_q, const Transitions& batch,
                               double gamma = 0.99);

}  // namespace rlbench::objectives
