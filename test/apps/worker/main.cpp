// A worker made with the real harness. The KNOBS variable says how a revision misbehaves.

#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iostream>
#include <latch>
#include <rlbench/harness.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

using rlbench::Benchmark;
using rlbench::State;

bool knob(const char* name) {
  const char* text = std::getenv("KNOBS");  // NOLINT(concurrency-mt-unsafe): nothing sets any
  return text != nullptr && std::string(text).contains(name);
}

double thread_milliseconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (static_cast<double>(now.tv_sec) * 1e3) + (static_cast<double>(now.tv_nsec) * 1e-6);
}

/// Counted in CPU time, so that the cost is the same on any machine, however busy.
void compute(double milliseconds) {
  if (knob("stuck")) {
    std::ofstream("stuck").close();
    ::pause();
  }
  const double end = thread_milliseconds() + milliseconds;
  while (thread_milliseconds() < end) {
  }
}

int usable_cores() {
  cpu_set_t set{};
  ::sched_getaffinity(0, sizeof set, &set);
  return CPU_COUNT(&set);
}

const Benchmark steady({.group = "time", .name = "steady"}, [](State& state) {
  const double milliseconds = knob("slower") ? 0.4 : 0.2;
  state.set_items(100, "frames");
  state.set_digest([&] {
    const std::vector output{state.seed(), std::uint64_t{knob("wrong") ? 1U : 0U}};
    return rlbench::digest(std::as_bytes(std::span(output)));
  });
  state.measure([&] { compute(milliseconds); });
});

const Benchmark stall({.group = "time", .name = "stall"}, [](State& state) {
  state.measure([round = 0, stalls = knob("stall")] mutable {
    compute(stalls && ++round % 20 == 0 ? 4.2 : 0.2);
  });
});

const Benchmark lengthy({.group = "time", .name = "long"}, [](State& state) {
  state.measure([] {
    compute(120);
    if (knob("sleep")) {
      std::this_thread::sleep_for(std::chrono::milliseconds(120));
    }
  });
});

const Benchmark threads({.group = "time", .name = "threads"},
                        [cores = usable_cores()](State& state) {
                          state.measure([&] {
                            if (usable_cores() != cores) {
                              throw std::runtime_error("starved of cores");
                            }
                            const std::jthread other(compute, 2);
                            compute(2);
                          });
                        });

const Benchmark pool({.group = "time", .name = "idle_pool"}, [](State& state) {
  std::latch done(1);
  std::vector<std::jthread> idle(8);
  for (auto& thread : idle) {
    thread = std::jthread([&] { done.wait(); });
  }
  state.measure([] {
    compute(4);
    if (knob("sleep")) {
      std::this_thread::sleep_for(std::chrono::milliseconds(4));
    }
  });
  done.count_down();
});

const Benchmark helper({.group = "time", .name = "child", .tags = {"slow"}}, [](State& state) {
  std::array<int, 2> ends{};
  ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  char byte = 0;
  if (::fork() == 0) {
    ::close(ends[0]);
    while (::read(ends[1], &byte, 1) == 1) {
      compute(4);
      ::send(ends[1], &byte, 1, 0);
    }
    ::_exit(0);
  }
  state.measure([&] {
    ::send(ends[0], &byte, 1, 0);
    ::recv(ends[0], &byte, 1, 0);
  });
});

const Benchmark tiny({.group = "api", .name = "tiny", .params = {"1", "a|b"}},
                     [](State& state) { state.measure([&] { rlbench::keep(state.param()); }); });

const Benchmark prepared({.group = "api", .name = "prepared", .tags = {"slow"}}, [](State& state) {
  bool fresh = false;
  int undrained = 0;
  state.before_round([&] {
    compute(3);
    fresh = true;
  });
  state.set_drain([&] { undrained = 0; });
  state.measure([&] {
    if (!std::exchange(fresh, false) || undrained++ > 0 || state.devices().at(0) != "cpu") {
      throw std::logic_error("a call came unprepared, undrained or without its device");
    }
  });
});

const Benchmark memory({.group = "memory", .name = "held"}, [](State& state) {
  std::vector<std::vector<char>> held;
  held.emplace_back(knob("heavier") ? 60 << 20 : 40 << 20, 1);
  state.measure([&] {
    compute(0.3);
    if (knob("leak")) {
      held.emplace_back(128 << 10, 1);
    }
  });
});

void misbehave() {
  std::cout << "last words\n"
               R"({"type":"result","seconds":1e-9})"
               "\n";
  if (knob("crash")) {
    std::abort();
  }
  if (knob("killed")) {
    static_cast<void>(std::raise(SIGKILL));
  }
  if (knob("throw")) {
    throw std::runtime_error("the simulation diverged");
  }
  if (knob("hang")) {
    ::pause();
  }
  for (const bool flood = knob("flood"); flood && std::cout;) {
    std::cout << std::string(60'000, 'x') << '\n';
  }
}

const Benchmark fault({.group = "fault", .name = "maybe"}, [](State& state) {
  if (knob("skip")) {
    state.skip("no such device");
  }
  if (!knob("forget")) {
    state.measure([] {
      misbehave();
      compute(0.2);
    });
  }
  if (knob("teardown")) {
    throw std::runtime_error("the lock was still held");
  }
});

}  // namespace

int main() { return rlbench::serve(); }
