#include <catch2/catch_test_macros.hpp>
#include <string>
#include <utility>
#include <vector>

#include "lib/measure/thread_states.hpp"

namespace rlbench::measure {
namespace {

/// Each entry is the threads' states in one sample, and how many such samples there were.
ThreadStateSampler seen(const std::vector<std::pair<std::string, int>>& samples) {
  ThreadStateSampler sampler;
  for (const auto& [states, count] : samples) {
    std::vector<process::Task> tasks;
    for (const char state : states) {
      tasks.push_back({.process = 1, .group = 1, .state = state});
    }
    for (int i = 0; i < count; ++i) {
      sampler.add(tasks);
    }
  }
  return sampler;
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

TEST_CASE("threads that are ready together count only if they work") {
  const auto parallel_when_the_second_uses = [](double seconds_per_sample) {
    const std::vector<process::Task> tasks{{.thread = 1, .state = 'R'},
                                           {.thread = 2, .state = 'R'}};
    ThreadStateSampler sampler;
    for (int sample = 0; sample < 20; ++sample) {
      sampler.add(tasks);
      sampler.add_work(tasks, [&](const process::Task& task) {
        return sample * (task.thread == 1 ? 2e-4 : seconds_per_sample);
      });
    }
    sampler.end_round();
    return sampler.parallel();
  };
  CHECK(parallel_when_the_second_uses(1e-4));
  CHECK_FALSE(parallel_when_the_second_uses(1e-6));
}

TEST_CASE("a process in another group has escaped") {
  ThreadStateSampler sampler = seen({{"R", 1}});
  CHECK_FALSE(sampler.escaped());
  sampler.add(std::vector<process::Task>{{.process = 1, .group = 1, .state = 'R'},
                                         {.process = 2, .group = 2, .state = 'S'}});
  CHECK(sampler.escaped());
}

}  // namespace rlbench::measure
