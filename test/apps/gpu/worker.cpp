// A worker made with the real harness, for the GPUs of libcuda.cpp. KNOBS says how it differs.

#include <dlfcn.h>
#include <sched.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <rlbench/harness.hpp>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

using rlbench::Benchmark;
using rlbench::State;

std::string variable(const char* name) {
  const char* text = ::secure_getenv(name);
  return text == nullptr ? "unset" : text;
}

bool knob(const char* name) { return variable("KNOBS").contains(name); }

void launch(const std::string& device, int milliseconds, int mebibytes = 0, bool faults = false) {
  static void* const function = ::dlsym(::dlopen("libcuda.so.1", RTLD_NOW), "stand_in_launch");
  reinterpret_cast<void (*)(int, int, int, bool)>(function)(
      std::stoi(device.substr(device.find(':') + 1)), milliseconds, mebibytes, faults);
}

const Benchmark loop({.group = "gpu", .name = "loop"}, [](State& state) {
  const auto device = state.worker_devices().back();
  launch(device, 0, knob("slower") ? 60 : 40);
  state.measure([&] { launch(device, knob("slower") ? 8 : 2, 0, knob("fault")); });
});

const Benchmark kernel({.group = "gpu", .name = "kernel", .tags = {"slow"}}, [](State& state) {
  const auto device = state.devices().front();
  launch(device, 300, 10);
  state.before_round([&] { launch(device, 200, 5); });
  if (knob("slow-host")) {
    state.set_drain([] { std::this_thread::sleep_for(std::chrono::milliseconds(500)); });
  }
  state.time_with_events(nullptr);
  state.measure([&] { launch(device, 20, -5); });
});

const Benchmark oblivious({.group = "gpu", .name = "oblivious"},
                          [](State& state) { state.measure([&] { rlbench::keep(state); }); });

const Benchmark told({.group = "gpu", .name = "told", .tags = {"slow"}}, [](State& state) {
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  std::ofstream report(variable("TOLD"));
  for (const auto& devices : {state.devices(), state.worker_devices()}) {
    for (const auto& device : devices) {
      report << device << ' ';
    }
    report << "| ";
  }
  if (state.local()) {
    report << "local on " << CPU_COUNT(&cores) << " | ";
  }
  report << "visible=" << variable("CUDA_VISIBLE_DEVICES") << std::flush;
  state.measure([&] { rlbench::keep(state); });
});

}  // namespace

int main() {
  const auto try_gpu = [] {
    if (knob("old-driver")) {
      throw std::runtime_error("the driver is too old");
    }
  };
  return rlbench::serve({.cuda = !knob("no-kernels"), .try_gpu = try_gpu});
}
