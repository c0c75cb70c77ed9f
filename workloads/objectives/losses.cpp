#include "workloads/objectives/losses.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/smooth_l1_loss.h>
#include <c10/core/GradMode.h>

#include <cmath>

#include "workloads/objectives/tanh_normal.hpp"

namespace rlbench::objectives {
namespace {

at::Tensor rows(const at::Tensor& values) { return values.reshape({-1, values.size(-1)}); }

at::Tensor one_step_target(const Transitions& batch, const at::Tensor& next_value, double gamma) {
  return batch.reward.add(next_value.masked_fill(batch.terminated, 0), gamma);
}

at::Tensor q_value(const Layers& head, const at::Tensor& hidden, const at::Tensor& action) {
  return head(at::cat({hidden, action}, 1)).squeeze(1);
}

at::Tensor sac_target(const SacNetworks& networks, const Transitions& batch,
                      const at::Tensor& noise, const at::Tensor& alpha, double gamma) {
  const c10::AutoGradMode no_grad(false);
  const auto next =
      TanhNormal(networks.actor.head(networks.actor.trunk(batch.next_observation))).draw(noise);
  const auto value = [&](const TrunkAndHead& q) {
    return q_value(q.head, q.trunk(batch.next_observation), next.action);
  };
  const at::Tensor least = value(networks.target_q[0]).minimum(value(networks.target_q[1]));
  return one_step_target(batch, least - alpha * next.log_prob, gamma);
}

}  // namespace

PpoLoss ppo_loss(const PpoNetworks& networks, const PpoBatch& batch, const at::Tensor& noise,
                 const PpoSettings& settings) {
  const at::Tensor hidden = networks.trunk(rows(batch.observation));
  const TanhNormal policy(networks.actor(hidden));
  const at::Tensor advantage = batch.advantage.flatten();
  const at::Tensor log_ratio = policy.log_prob(rows(batch.action)) - batch.log_prob.flatten();
  const at::Tensor clipped =
      log_ratio.clamp(std::log1p(-settings.clip_epsilon), std::log1p(settings.clip_epsilon));
  const at::Tensor gain = (log_ratio.exp() * advantage).minimum(clipped.exp() * advantage);
  const at::Tensor value = networks.critic(hidden).squeeze(1);
  return {
      .objective = -gain.mean(),
      .entropy = policy.draw(rows(noise)).log_prob.mean() * settings.entropy_weight,
      .critic = at::smooth_l1_loss(value, batch.value_target.flatten()) * settings.critic_weight};
}

SacLoss sac_loss(const SacNetworks& networks, const Transitions& batch, const at::Tensor& noise,
                 const at::Tensor& next_noise, double gamma) {
  const at::Tensor alpha = networks.log_alpha.detach().exp();
  const at::Tensor target = sac_target(networks, batch, next_noise, alpha, gamma);
  const auto drawn =
      TanhNormal(networks.actor.head(networks.actor.trunk(batch.observation))).draw(noise);

  struct QValues {
    at::Tensor taken;
    at::Tensor drawn;
  };
  const auto values_of = [&](const TrunkAndHead& q) {
    const at::Tensor hidden = q.trunk(batch.observation);
    // The actor's loss must not train the Q network.
    return QValues{.taken = q_value(q.head, hidden, batch.action),
                   .drawn = q_value(q.head.detached(), hidden.detach(), drawn.action)};
  };
  const auto one = values_of(networks.q[0]);
  const auto other = values_of(networks.q[1]);
  const auto error = [&](const QValues& values) { return (values.taken.detach() - target).abs(); };
  const auto target_entropy = static_cast<double>(-noise.size(1));
  return {.actor = (alpha * drawn.log_prob - one.drawn.minimum(other.drawn)).mean(),
          .q = at::smooth_l1_loss(one.taken, target) + at::smooth_l1_loss(other.taken, target),
          .alpha = -networks.log_alpha * (drawn.log_prob.detach().mean() + target_entropy),
          .td_error = error(one).maximum(error(other))};
}

DqnLoss dqn_loss(const Layers& q, const Layers& target_q, const Transitions& batch, double gamma) {
  const at::Tensor best = target_q.detached()(batch.next_observation).amax(1);
  const at::Tensor taken = q(batch.observation).gather(1, batch.action.unsqueeze(1)).squeeze(1);
  const at::Tensor squares = (taken - one_step_target(batch, best, gamma)).square();
  return {.loss = squares.mean(), .td_error = squares.detach()};
}

}  // namespace rlbench::objectives
