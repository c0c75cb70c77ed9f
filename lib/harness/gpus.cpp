#include "lib/harness/gpus.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>

namespace rlbench::harness {
namespace {

constexpr const char* library_name = "libcuda.so.1";
// What the driver documents for events. An empty round would otherwise take no time at all.
constexpr double event_resolution = 0.5e-6;

/// Looks up a function in the driver, which is never unloaded: it leaves threads and exit handlers.
void* symbol(const char* name) {
  static void* const library = ::dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
  void* found = library == nullptr ? nullptr : ::dlsym(library, name);
  if (found == nullptr) {
    throw std::runtime_error(std::string("the worker was assigned a GPU, but cannot load ") + name +
                             " from " + library_name + "; check its LD_LIBRARY_PATH");
  }
  return found;
}

}  // namespace

/// A function of the driver, which throws unless it succeeds.
template <typename... Arguments>
class DriverCall {  // NOLINT(misc-use-internal-linkage): Gpus::Driver has members of it
 public:
  explicit DriverCall(const char* name)
      : name_(name), function_(reinterpret_cast<int (*)(Arguments...)>(symbol(name))) {}

  void operator()(Arguments... arguments) const {
    if (const int status = function_(arguments...); status != 0) {
      const char* cause = nullptr;
      reinterpret_cast<int (*)(int, const char**)>(symbol("cuGetErrorString"))(status, &cause);
      throw std::runtime_error(std::string("the GPU failed in ") + name_ + ": " +
                               (cause != nullptr ? cause : "status " + std::to_string(status)));
    }
  }

 private:
  const char* name_;
  int (*function_)(Arguments...);
};

/// The driver's functions, by the names under which it exports them.
struct Gpus::Driver {
  DriverCall<unsigned> init{"cuInit"};
  DriverCall<int*, int> get_device{"cuDeviceGet"};
  DriverCall<void**, int> retain_context{"cuDevicePrimaryCtxRetain"};
  DriverCall<void*> set_context{"cuCtxSetCurrent"};
  DriverCall<void*> push_context{"cuCtxPushCurrent_v2"};
  DriverCall<void**> pop_context{"cuCtxPopCurrent_v2"};
  DriverCall<> synchronize{"cuCtxSynchronize"};
  DriverCall<void**, unsigned> create_event{"cuEventCreate"};
  DriverCall<void*, void*> record_event{"cuEventRecord"};
  DriverCall<float*, void*, void*> elapsed_milliseconds{"cuEventElapsedTime"};
  DriverCall<std::size_t*, std::size_t*> memory{"cuMemGetInfo_v2"};

  /// Runs `action` in `context`, and leaves the thread on the device that the benchmark chose.
  template <typename Action>
  void in(void* context, const Action& action) const {
    push_context(context);
    action();
    pop_context(&context);
  }
};

Gpus::Gpus(std::span<const int> ordinals) : driver_(std::make_unique<Driver>()) {
  driver_->init(0);
  for (const int ordinal : ordinals) {
    int device = 0;
    driver_->get_device(&device, ordinal);
    driver_->retain_context(&contexts_.emplace_back(), device);
  }
  driver_->set_context(contexts_.at(0));
  driver_->create_event(&start_, 0);
  driver_->create_event(&stop_, 0);
}

Gpus::~Gpus() = default;

void Gpus::drain() const {
  for (void* context : contexts_) {
    driver_->in(context, driver_->synchronize);
  }
}

void Gpus::mark_start(void* stream) const {
  driver_->in(contexts_.front(), [&] { driver_->record_event(start_, stream); });
}

void Gpus::mark_stop(void* stream) const {
  driver_->in(contexts_.front(), [&] { driver_->record_event(stop_, stream); });
}

double Gpus::seconds_between_marks() const {
  float milliseconds = 0;
  driver_->elapsed_milliseconds(&milliseconds, start_, stop_);
  return std::max(static_cast<double>(milliseconds) / 1000, event_resolution);
}

void Gpus::begin_turn() { free_at_turn_ = free_bytes(); }

void Gpus::end_turn() {
  held_bytes_ += free_at_turn_ - free_bytes();
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
}

std::int64_t Gpus::free_bytes() const {
  std::size_t sum = 0;
  for (void* context : contexts_) {
    std::size_t available = 0;
    std::size_t total = 0;
    driver_->in(context, [&] { driver_->memory(&available, &total); });
    sum += available;
  }
  return static_cast<std::int64_t>(sum);
}

}  // namespace rlbench::harness
