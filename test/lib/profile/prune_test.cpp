#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>

#include "lib/profile/prune.hpp"
#include "lib/profile/trace.hpp"

namespace rlbench::profile {
namespace {

using Stacks = std::vector<model::StackCost>;

Sides<double> total_of(const Stacks& stacks) {
  Sides<double> total;
  for (const auto& stack : stacks) {
    total.base += stack.seconds_per_call.base;
    total.head += stack.seconds_per_call.head;
  }
  return total;
}

}  // namespace

TEST_CASE("the smallest callees are joined under their caller") {
  const Stacks stacks{{.frames = {"main", "step", "a"}, .seconds_per_call = {.base = 1}},
                      {.frames = {"main", "step", "b", "c"}, .seconds_per_call = {.head = 2}},
                      {.frames = {"main", "step", "new"}, .seconds_per_call = {.head = 9}}};
  CHECK(pruned(stacks, 3) == stacks);
  CHECK(pruned(stacks, 2) ==
        Stacks{{.frames = {"main", "step", "[other]"}, .seconds_per_call = {.base = 1, .head = 2}},
               stacks[2]});
}

TEST_CASE("pruning keeps to its bound and loses no time") {
  const bool holds = rc::check([] {
    Stacks stacks(*rc::gen::inRange<std::size_t>(0, 40));
    for (auto& stack : stacks) {
      stack.frames = *rc::gen::container<std::vector<std::string>>(
          *rc::gen::inRange<std::size_t>(1, 6), rc::gen::element<std::string>("a", "b", "c"));
      stack.seconds_per_call = {.base = static_cast<double>(*rc::gen::inRange(0, 9)),
                                .head = static_cast<double>(*rc::gen::inRange(0, 9))};
    }
    const auto most = *rc::gen::inRange<std::size_t>(1, 20);
    const auto result = pruned(stacks, most);
    RC_ASSERT(result.size() <= most);
    RC_ASSERT(total_of(result).base == total_of(stacks).base);
    RC_ASSERT(total_of(result).head == total_of(stacks).head);
  });
  CHECK(holds);
}

}  // namespace rlbench::profile
