#pragma once

// Neural networks as policies. A `Network` (an MLP or a TorchScript module) and an environment's
// spec go in. A `Policy` comes out, for rollouts with autograd or for collectors without.

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "workloads/envs/policy.hpp"
#include "workloads/policies/network.hpp"

namespace rlbench::policies {

/// A policy that runs a network on the observations flattened and joined, in the type of its
/// weights.
///
/// In a `rollout` it runs the network itself. Where the weights require grad, the record's "action"
/// then leads back to them; nothing else does, and the graph goes when the record does.
/// In a collector it runs a copy without autograd, made here and refreshed by `update_weights`.
class NetworkPolicy final : public envs::Policy {
 public:
  /// `keys` are the observations to use, in order. The default is all floating-point ones.
  NetworkPolicy(const envs::Spec& spec, std::shared_ptr<Network> network,
                const std::vector<std::string>& keys = {});
  NetworkPolicy(const NetworkPolicy&) = delete;
  NetworkPolicy& operator=(const NetworkPolicy&) = delete;
  NetworkPolicy(NetworkPolicy&&) = delete;
  NetworkPolicy& operator=(NetworkPolicy&&) = delete;
  ~NetworkPolicy() override;

  void act(const envs::Frames& frames, std::size_t step) override;
  void begin_rollout() override;
  void end_rollout(const Record& record) override;
  void update_weights() override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rlbench::policies
