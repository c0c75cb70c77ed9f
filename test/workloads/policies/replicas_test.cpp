#include "workloads/policies/replicas.hpp"

#include <ATen/core/Tensor.h>
#include <ATen/ops/allclose.h>
#include <ATen/ops/linspace.h>

// LibTorch's logging has a macro of this name.
#undef CHECK

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace rlbench::policies {
namespace {

using Catch::Matchers::ContainsSubstring;
using Devices = std::vector<std::string>;

/// Notes which copy of it was given how many rows.
class Spy final : public Network {
 public:
  using Calls = std::vector<std::pair<const Network*, std::int64_t>>;

  explicit Spy(Calls& calls) : calls_(&calls) {}

  [[nodiscard]] at::Tensor forward(const at::Tensor& observations) override {
    calls_->emplace_back(this, observations.size(0));
    return observations;
  }
  [[nodiscard]] std::vector<at::Tensor> weights() const override { return {}; }
  [[nodiscard]] std::unique_ptr<Network> clone() const override {
    return std::make_unique<Spy>(*calls_);
  }

 private:
  Calls* calls_;
};

at::Tensor rows(std::int64_t count) { return at::linspace(-1, 1, count * 5).view({count, 5}); }

bool is_near(const at::Tensor& left, const at::Tensor& right) {
  return at::allclose(left, right, 1e-4, 1e-6);
}

TEST_CASE("fake GPUs each run a replica of their own on a share of the rows") {
  Spy::Calls calls;
  const auto placed = place(std::make_shared<Spy>(calls), Devices(3, "cpu"));
  CHECK(placed->forward(rows(8)).equal(rows(8)));
  REQUIRE(calls.size() == 3);
  CHECK(std::vector{calls[0].second, calls[1].second, calls[2].second} ==
        std::vector<std::int64_t>{3, 3, 2});
  CHECK(calls[0].first != calls[1].first);
  CHECK(calls[1].first != calls[2].first);
  CHECK(placed->forward(rows(1)).equal(rows(1)));
  CHECK(calls.size() == 4);
}

TEST_CASE("training through replicas gives the actions and gradients of one network") {
  const auto alone = make_mlp({5, 8, 2}, 1);
  auto placed = place(make_mlp({5, 8, 2}, 1), Devices(GENERATE(1U, 2U, 8U), "cpu"));
  if (GENERATE(false, true)) {
    placed = placed->clone();
  }
  for (int step = 0; step < 3; ++step) {
    // Two passes between updates, whose gradients add up.
    for (const std::int64_t count : {7, 3}) {
      const at::Tensor actions = placed->forward(rows(count));
      const at::Tensor expected = alone->forward(rows(count));
      CHECK(is_near(actions, expected));
      actions.square().sum().backward();
      expected.square().sum().backward();
    }
    for (std::size_t i = 0; i < alone->weights().size(); ++i) {
      CHECK(is_near(placed->weights()[i].grad(), alone->weights()[i].grad()));
      for (const at::Tensor& weight : {placed->weights()[i], alone->weights()[i]}) {
        weight.detach().sub_(weight.grad(), 0.1);
        weight.grad().zero_();
      }
    }
  }
}

TEST_CASE("a device that LibTorch lacks is an error, never the CPU") {
  const auto network = make_mlp({5, 2}, 1);
  CHECK_THROWS_WITH(place(network, Devices{"cuda:99"}), ContainsSubstring("no device 'cuda:99'"));
  CHECK_THROWS_WITH(place(network, Devices{"cpu", "gpu"}), ContainsSubstring("no device 'gpu'"));
  CHECK_THROWS_WITH(place(network, Devices{}), ContainsSubstring("no device"));
}

}  // namespace
}  // namespace rlbench::policies
