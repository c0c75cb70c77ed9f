#include "lib/compare/activity.hpp"

#include <catch2/catch_test_macros.hpp>
#include <string>
#include <utility>
#include <vector>

namespace rlbench::compare {
namespace {

/// Each entry is the threads' states at a glance, and how many such glances there were.
Activity seen(const std::vector<std::pair<std::string, int>>& glances) {
  Activity activity;
  for (const auto& [states, count] : glances) {
    std::vector<process::Task> tasks;
    for (const char state : states) {
      tasks.push_back({.group = 1, .state = state});
    }
    for (int i = 0; i < count; ++i) {
      activity.add(tasks, 1);
    }
  }
  return activity;
}

}  // namespace

TEST_CASE("a tree waits only when none of its living threads is ready") {
  CHECK(seen({{"SR", 990}, {"SD", 10}}).waits());
  CHECK_FALSE(seen({{"SR", 100}, {"SS", 1}}).waits());
  CHECK_FALSE(seen({{"R", 100}, {"Z", 50}}).waits());
}

TEST_CASE("handing work from thread to thread is not parallel, but a short parallel phase is") {
  CHECK_FALSE(seen({{"RS", 50}, {"RR", 2}, {"SR", 50}}).parallel());
  CHECK(seen({{"RS", 90}, {"RR", 10}}).parallel());
}

TEST_CASE("a process in another group has escaped") {
  Activity activity = seen({{"R", 1}});
  CHECK_FALSE(activity.escaped());
  activity.add(std::vector<process::Task>{{.group = 2, .state = 'S'}}, 1);
  CHECK(activity.escaped());
}

}  // namespace rlbench::compare
