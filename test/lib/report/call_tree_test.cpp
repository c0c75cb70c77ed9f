#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <map>

#include "lib/report/html/call_tree.hpp"

namespace rlbench::report::html {

using Stacks = std::vector<model::StackCost>;
using Path = std::vector<std::string>;

TEST_CASE("each path of calls is one frame, with the time of all the stacks that start with it") {
  const bool holds = rc::check([] {
    Stacks stacks(*rc::gen::inRange<std::size_t>(1, 30));
    std::map<Path, Sides<double>> expected;
    for (auto& stack : stacks) {
      stack.frames = *rc::gen::resize(
          5, rc::gen::container<Path>(rc::gen::element<std::string>("", "a", "ab", "all")));
      stack.seconds_per_call = {.base = static_cast<double>(*rc::gen::inRange(0, 9)),
                                .head = static_cast<double>(*rc::gen::inRange(1, 9))};
      for (auto end = stack.frames.begin();; ++end) {
        auto& seconds = expected[Path(stack.frames.begin(), end)];
        seconds.base += stack.seconds_per_call.base;
        seconds.head += stack.seconds_per_call.head;
        if (end == stack.frames.end()) {
          break;
        }
      }
    }
    std::vector<Frame> frames;
    frames.reserve(expected.size());
    for (const auto& [path, seconds] : expected) {
      frames.push_back(
          {.name = path.empty() ? "all" : path.back(), .depth = path.size(), .seconds = seconds});
    }
    const bool same = call_tree(stacks) == frames;
    RC_ASSERT(same);
  });
  CHECK(holds);
}

TEST_CASE("a frame is left out only when it is too small on both sides") {
  const auto frames =
      call_tree(Stacks{{.frames = {"big"}, .seconds_per_call = {.base = 1, .head = 1}},
                       {.frames = {"gone"}, .seconds_per_call = {.base = 0.1}},
                       {.frames = {"tiny"}, .seconds_per_call = {.head = 1e-6}}});
  REQUIRE(frames.size() == 3);
  CHECK(frames.back().name == "gone");
  CHECK(frames.front().seconds.head > 1);
}

TEST_CASE("a stack of any depth keeps its time") {
  const auto frames =
      call_tree(Stacks{{.frames = Path(100'000, "f"), .seconds_per_call = {.base = 1, .head = 2}}});
  CHECK(frames.size() == max_depth + 1);
  CHECK(frames.back().seconds.head == 2);
}

TEST_CASE("times that are negative or not finite make no frame") {
  const Sides<double> absurd{.base = -1, .head = std::numeric_limits<double>::infinity()};
  CHECK(call_tree(Stacks{{.frames = {"f"}, .seconds_per_call = absurd}}).empty());
  CHECK(call_tree({}).empty());
}

}  // namespace rlbench::report::html
