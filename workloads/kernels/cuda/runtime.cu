#include <memory>
#include <stdexcept>
#include <string>

#include "workloads/kernels/cuda/status.cuh"
#include "workloads/kernels/runtime.hpp"

namespace rlbench::kernels::runtime {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// 0 when there is no driver.
int driver_version() {
  int version = 0;
  static_cast<void>(cudaDriverGetVersion(&version));
  return version;
}

std::string explain(cudaError_t status) {
  // The runtime would report it again after the next launch.
  static_cast<void>(cudaGetLastError());
  std::string text = cudaGetErrorString(status);
  if (status == cudaErrorInsufficientDriver) {
    const int driver = driver_version();
    return driver == 0 ? "there is no NVIDIA driver"
                       : "the driver is for CUDA " + version_text(driver) +
                             " and the kernels are for " + version_text(CUDART_VERSION) +
                             "; upgrade the driver, or build with an older nvcc";
  }
  if (status == cudaErrorNoKernelImageForDevice) {
    text += "; build with this card's architecture in the variable CUDAARCHS";
  }
  return text;
}

auto make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "create an event");
  return std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>(event, cudaEventDestroy);
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("cannot ") + action + ": " + explain(status));
  }
}

bool built() { return true; }

std::optional<std::string> why_no_device() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary ||
      (status == cudaErrorInsufficientDriver && driver_version() == 0)) {
    return explain(status);
  }
  check(status, "count the GPUs");
  return std::nullopt;
}

int current_device() {
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "find the GPU");
  return ordinal;
}

std::string describe_device() {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, current_device()), "describe the GPU");
  return std::string(card.name) + " (sm_" + std::to_string((card.major * 10) + card.minor) +
         "), driver for CUDA " + version_text(driver_version()) + ", runtime " +
         version_text(CUDART_VERSION);
}

void* allocate(std::size_t bytes, Memory memory) {
  void* address = nullptr;
  const bool pinned = memory == Memory::pinned;
  check(
      pinned ? cudaHostAlloc(&address, bytes, cudaHostAllocPortable) : cudaMalloc(&address, bytes),
      ("allocate " + std::to_string(bytes) + (pinned ? " pinned bytes" : " bytes on the GPU"))
          .c_str());
  return address;
}

void release(void* address, Memory memory) noexcept {
  // An error here is an earlier kernel's, which spoils the context: the next call reports it.
  static_cast<void>(cudaStreamSynchronize(nullptr));
  static_cast<void>(memory == Memory::pinned ? cudaFreeHost(address) : cudaFree(address));
}

void copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, nullptr), "copy to or from the GPU");
  }
}

void synchronize() { check(cudaStreamSynchronize(nullptr), "finish the work on the GPU"); }

double seconds_of(const std::function<void()>& queue) {
  const auto start = make_event();
  const auto stop = make_event();
  synchronize();
  check(cudaEventRecord(start.get(), nullptr), "record an event");
  queue();
  check(cudaEventRecord(stop.get(), nullptr), "record an event");
  synchronize();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "read the events");
  return static_cast<double>(milliseconds) / 1000;
}

}  // namespace rlbench::kernels::runtime
