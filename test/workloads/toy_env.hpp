#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "workloads/envs/env.hpp"

namespace rlbench::test {

struct Toy {
  std::int64_t length = 3;  ///< Episodes terminate after this many steps.
  std::int64_t label = 0;
  std::function<void()> on_step = [] {};
  std::function<void()> on_reset = [] {};
};

/// Observes "clock" = label + 100 * (resets before this episode's) + steps in this episode.
/// The reward is the action, which lies between 2 and 5.
class ToyEnv final : public envs::Env {
 public:
  explicit ToyEnv(Toy toy) : toy_(std::move(toy)) {}

  [[nodiscard]] const envs::Spec& spec() const override { return spec_; }
  void seed(std::uint64_t /*seed*/) override {}
  void reset() override {
    toy_.on_reset();
    ++episode_;
    steps_ = 0;
  }
  envs::Outcome step(std::span<const double> action) override {
    toy_.on_step();
    return {.reward = action[0], .terminated = ++steps_ == toy_.length};
  }
  void observe(envs::Observation out) const override {
    out.field<std::int64_t>(0)[0] = toy_.label + (100 * episode_) + steps_;
  }

 private:
  Toy toy_;
  envs::Spec spec_{.observations = {{.key = "clock", .dtype = Dtype::int64, .shape = {1}}},
                   .actions = {{.low = 2, .high = 5}}};
  std::int64_t episode_ = -1;
  std::int64_t steps_ = 0;
};

inline std::unique_ptr<envs::Env> toy_env(Toy toy = {}) {
  return std::make_unique<ToyEnv>(std::move(toy));
}

/// Makes the given environments in turn.
inline envs::EnvFactory toy_envs(std::vector<Toy> toys) {
  return
      [toys = std::move(toys), made = std::size_t{0}] mutable { return toy_env(toys.at(made++)); };
}

using Integers = std::vector<std::int64_t>;

template <typename Value = std::int64_t>
Integers integers(const Record& record, std::string_view key) {
  const auto values = record.values<Value>(key);
  return Integers(values.begin(), values.end());
}

inline Integers flags(const Record& record, std::string_view key) {
  return integers<bool>(record, key);
}

inline bool same_transitions(const Record& a, const Record& b) {
  return a.shape() == b.shape() && std::ranges::equal(a.fields(), b.fields()) &&
         std::ranges::all_of(a.fields(), [&](const Field& field) {
           return field.key == "collector.traj_ids" ||
                  std::ranges::equal(a.bytes(field.key), b.bytes(field.key));
         });
}

}  // namespace rlbench::test
