#include "workloads/record/record.hpp"

#include <ATen/core/Tensor.h>

#include <algorithm>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <memory>
#include <numeric>
#include <vector>

#include "lib/error/error.hpp"

namespace rlbench {
namespace {

using Catch::Matchers::ContainsSubstring;

Record counting() {
  const Record record({2, 3},
                      {{.key = "next.x", .shape = {2}}, {.key = "id", .dtype = Dtype::int64}});
  std::ranges::iota(record.values<double>("next.x"), 0);
  std::ranges::iota(record.values<std::int64_t>("id"), 0);
  return record;
}

TEST_CASE("a record's tensors work with LibTorch's operators and outlive it") {
  const at::Tensor x = counting()["next.x"];
  CHECK(x.sizes().vec() == Shape{2, 3, 2});
  CHECK(x.scalar_type() == at::kDouble);
  CHECK(x.is_contiguous());
  CHECK(x.select(0, 1).sum().item<double>() == 6 + 7 + 8 + 9 + 10 + 11);
  CHECK(counting()["id"].sizes().vec() == Shape{2, 3});
}

TEST_CASE("gradients flow through a record's tensors") {
  const at::Tensor x = counting()["next.x"];
  x.requires_grad_(true);
  x.mul(x).sum().backward();
  CHECK(x.grad().equal(x.detach().mul(2)));
}

TEST_CASE("the first steps of a record are those of each row") {
  const Record whole = counting();
  const Record part = whole.first_steps(2);
  CHECK(part.shape() == Shape{2, 2});
  CHECK(part["next.x"].equal(whole["next.x"].narrow(1, 0, 2)));
  CHECK(part["id"].equal(whole["id"].narrow(1, 0, 2)));
  CHECK(whole.first_steps(0).frames() == 0);
  CHECK_THROWS_AS(whole.first_steps(4), Error);
}

TEST_CASE("fields start on a cache line and can be filled, on either side of a huge page") {
  for (const std::int64_t size : {0, 1, (2 << 20) - 1, 2 << 20, (3 << 20) + 1}) {
    const Record record({size}, {{.key = "a", .dtype = Dtype::uint8}});
    const auto bytes = record.bytes("a");
    CHECK(std::bit_cast<std::uintptr_t>(bytes.data()) % 64 == 0);
    std::ranges::fill(bytes, std::byte{7});
    CHECK(std::ranges::count(bytes, std::byte{7}) == size);
  }
}

TEST_CASE("a record over existing memory reads it in place, and its tensors keep it alive") {
  auto numbers = std::make_shared<std::vector<double>>(std::vector{1.0, 2.0, 3.0, 4.0});
  const std::weak_ptr<std::vector<double>> watcher = numbers;
  const auto lend = [&](const Field& /*field*/, std::size_t size) {
    CHECK(size == 4 * sizeof(double));
    return std::shared_ptr<std::byte>(numbers, reinterpret_cast<std::byte*>(numbers->data()));
  };
  at::Tensor x = Record({2}, {{.key = "x", .shape = {2}}}, lend)["x"];
  numbers->front() = 11;
  numbers.reset();
  REQUIRE_FALSE(watcher.expired());
  CHECK(x.sum().item<double>() == 20);
  x.reset();
  CHECK(watcher.expired());
}

TEST_CASE("a record without one key shares its other tensors") {
  const Record whole = counting();
  const Record rest = whole.without("next.x");
  CHECK_FALSE(rest.contains("next.x"));
  CHECK(whole.contains("next.x"));
  CHECK(rest.bytes("id").data() == whole.bytes("id").data());
  CHECK(whole.without("absent").fields().size() == 2);
}

TEST_CASE("a record refuses a wrong key, type or shape") {
  CHECK_THROWS_WITH(counting()["x"], ContainsSubstring("no 'x'"));
  CHECK_THROWS_WITH(Record()["x"], ContainsSubstring("no 'x'"));
  CHECK_THROWS_WITH(counting().values<float>("id"), ContainsSubstring("'id' holds Long"));
  CHECK_THROWS_WITH(Record({1}, {{.key = "a"}, {.key = "a"}}), ContainsSubstring("called 'a'"));
  CHECK_THROWS_AS(Record({-1}, {{.key = "a"}}), Error);
  CHECK_THROWS_AS(Record({INT64_MAX}, {{.key = "a"}}), Error);
}

}  // namespace
}  // namespace rlbench
