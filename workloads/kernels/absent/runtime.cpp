// The runtime of a build without nvcc, in which any use of a device is an error.

#include "workloads/kernels/runtime.hpp"

#include <stdexcept>

namespace rlbench::kernels::runtime {
namespace {

constexpr const char* reason =
    "this program was built without CUDA kernels; build it with nvcc on PATH";

[[noreturn]] void refuse() { throw std::runtime_error(reason); }

}  // namespace

bool built() { return false; }
std::optional<std::string> why_no_device() { return reason; }
int current_device() { refuse(); }
std::string describe_device() { refuse(); }
void* allocate(std::size_t /*bytes*/, Memory /*memory*/) { refuse(); }
void release(void* /*address*/, Memory /*memory*/) noexcept {}
void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }
void synchronize() { refuse(); }
double seconds_of(const std::function<void()>& /*queue*/) { refuse(); }

template <typename Kernel>
void enqueue(const Kernel& /*kernel*/, int /*blocks*/) {
  refuse();
}

}  // namespace rlbench::kernels::runtime

#include "workloads/kernels/instances.hpp"
