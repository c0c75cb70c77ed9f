// Stands in for NVIDIA's driver. STAND_IN_GPUS names the cards, with commas. A card is a clock that
// says until when it is busy, and a count of free bytes. One thread may use it.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <ranges>
#include <string>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

// The driver's own numbers.
constexpr int success = 0;
constexpr int no_device = 100;
constexpr int invalid_device = 101;
constexpr int invalid_context = 201;
constexpr int not_ready = 600;
constexpr int illegal_address = 700;

constexpr std::size_t memory_bytes = std::size_t{16} << 30U;

struct Card {
  std::string name;
  Clock::time_point busy_until;
  std::size_t free_bytes = memory_bytes / 2;
  bool faulted = false;
};

struct Driver {
  std::vector<Card> cards;
  std::vector<Card*> contexts{nullptr};
  std::deque<Clock::time_point> events;
};

Driver& driver() {
  static Driver only;
  return only;
}

const char* variable(const char* name) { return ::secure_getenv(name); }

std::vector<std::string> words_of(const char* text) {
  return std::string_view(text == nullptr ? "" : text) | std::views::split(',') |
         std::ranges::to<std::vector<std::string>>();
}

template <typename Action>
int on_current(const Action& action) {
  const Card* card = driver().contexts.back();
  if (card == nullptr) {
    return invalid_context;
  }
  action(*card);
  return card->faulted ? illegal_address : success;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): the driver's names
extern "C" {

int cuInit(unsigned /*flags*/) {
  const auto names = words_of(variable("STAND_IN_GPUS"));
  if (std::ranges::contains(names, "crash")) {
    std::abort();
  }
  auto& cards = driver().cards;
  if (const char* visible = variable("CUDA_VISIBLE_DEVICES")) {
    for (const auto& id : words_of(visible)) {
      cards.push_back({.name = names.at(std::stoul(id))});
    }
  } else {
    for (const auto& name : names) {
      cards.push_back({.name = name});
    }
  }
  return cards.empty() ? no_device : success;
}

int cuGetErrorString(int status, const char** text) {
  *text = status == no_device ? "no CUDA-capable device is detected" : nullptr;
  if (status == illegal_address) {
    *text = "an illegal memory access was encountered";
  }
  return success;
}

int cuDriverGetVersion(int* version) {
  *version = 13020;
  return success;
}

int cuDeviceGetCount(int* count) {
  *count = static_cast<int>(driver().cards.size());
  return success;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return ordinal < std::ssize(driver().cards) ? success : invalid_device;
}

int cuDeviceGetName(char* name, int size, int device) {
  driver().cards.begin()[device].name.copy(name, static_cast<std::size_t>(size));
  return success;
}

int cuDevicePrimaryCtxRetain(Card** context, int device) {
  *context = &driver().cards.begin()[device];
  return success;
}

int cuCtxSetCurrent(Card* context) {
  driver().contexts.back() = context;
  return success;
}

int cuCtxPushCurrent_v2(Card* context) {
  driver().contexts.push_back(context);
  return success;
}

int cuCtxPopCurrent_v2(Card** context) {
  *context = driver().contexts.back();
  driver().contexts.pop_back();
  return success;
}

int cuCtxSynchronize() {
  return on_current([](const Card& card) { std::this_thread::sleep_until(card.busy_until); });
}

int cuEventCreate(Clock::time_point** event, unsigned /*flags*/) {
  *event = &driver().events.emplace_back();
  return success;
}

int cuEventRecord(Clock::time_point* event, void* /*stream*/) {
  return on_current([&](const Card& card) { *event = std::max(Clock::now(), card.busy_until); });
}

int cuEventElapsedTime(float* milliseconds, const Clock::time_point* start,
                       const Clock::time_point* stop) {
  *milliseconds = std::chrono::duration<float, std::milli>(*stop - *start).count();
  return *stop > Clock::now() ? not_ready : success;
}

int cuMemGetInfo_v2(std::size_t* available, std::size_t* total) {
  *total = memory_bytes;
  return on_current([&](const Card& card) { *available = card.free_bytes; });
}

/// In place of a kernel: it takes that long, holds that much more memory, and may fault.
void stand_in_launch(int device, int milliseconds, int mebibytes, bool faults) {
  Card& card = driver().cards.at(static_cast<std::size_t>(device));
  card.busy_until =
      std::max(Clock::now(), card.busy_until) + std::chrono::milliseconds(milliseconds);
  card.free_bytes -= static_cast<std::size_t>(mebibytes) << 20U;
  card.faulted = card.faulted || faults;
}
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
