#include "workloads/threads/affinity.hpp"

#include <climits>

#include "lib/error/error.hpp"

namespace rlbench::threads {

std::vector<std::size_t> allowed_cores() {
  Pin::Mask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    throw os_error("read which cores this thread may use");
  }
  std::vector<std::size_t> cores;
  for (std::size_t core = 0; core < sizeof mask * CHAR_BIT; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) {
      cores.push_back(core);
    }
  }
  return cores;
}

Pin::Pin(std::size_t core) noexcept {
  Mask former{};
  if (sched_getaffinity(0, sizeof former, former.data()) != 0 ||
      !CPU_ISSET_S(core, sizeof former, former.data())) {
    return;
  }
  Mask one{};
  CPU_SET_S(core, sizeof one, one.data());
  if (sched_setaffinity(0, sizeof one, one.data()) == 0) {
    former_ = former;
  }
}

Pin::~Pin() {
  if (former_) {
    sched_setaffinity(0, sizeof(Mask), former_->data());
  }
}

}  // namespace rlbench::threads
