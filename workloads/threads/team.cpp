#include "workloads/threads/team.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <thread>
#include <utility>

#include "workloads/threads/cache_line.hpp"
#include "workloads/threads/signal.hpp"

namespace rlbench::threads {
namespace {

// The caller moves a share from idle to posted. Whichever thread moves it on does the work.
constexpr std::uint32_t idle = 0;
constexpr std::uint32_t posted = 1;
constexpr std::uint32_t running = 2;
constexpr std::uint32_t closing = 3;

std::exception_ptr attempt(const auto& job, std::size_t begin, std::size_t end) noexcept {
  try {
    for (std::size_t item = begin; item < end; ++item) {
      job.call(job.work, item);
    }
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

class alignas(cache_line) Team::Helper {
 public:
  Helper(std::size_t begin, std::size_t end, std::size_t core)
      : begin_(begin), end_(end), thread_([this, core] { serve(core); }) {}
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  Helper(Helper&&) = delete;
  Helper& operator=(Helper&&) = delete;
  ~Helper() {
    state_.set(closing);
    thread_.join();
  }

  void post(Job job) {
    job_ = job;
    state_.set(posted);
  }

  void take_back_if_not_begun() {
    if (state_.replace(posted, idle)) {
      failure_ = attempt(job_, begin_, end_);
    }
  }

  [[nodiscard]] std::exception_ptr finish() {
    state_.wait_while(running);
    return std::exchange(failure_, nullptr);
  }

 private:
  void serve(std::size_t core) {
    const Pin pin(core);
    while (state_.wait_while(idle) != closing) {
      if (state_.replace(posted, running)) {
        failure_ = attempt(job_, begin_, end_);
        state_.set(idle);
      }
    }
  }

  Signal state_;
  // These two belong to the helper's thread while the state is running, else to the caller.
  Job job_;
  std::exception_ptr failure_;
  std::size_t begin_;
  std::size_t end_;
  std::thread thread_;
};

Team::Team(std::size_t items, std::size_t max_threads) : own_items_(items) {
  const auto cores = allowed_cores();
  const std::size_t count = std::min({items, max_threads, cores.size()});
  if (count < 2) {
    return;
  }
  // The caller gets a largest share, since it starts first and needs no signal.
  const auto start_of = [&](std::size_t share) { return ((items * share) + count - 1) / count; };
  own_items_ = start_of(1);
  own_core_ = cores.front();
  for (std::size_t share = 1; share < count; ++share) {
    helpers_.push_back(
        std::make_unique<Helper>(start_of(share), start_of(share + 1), cores[share]));
  }
}

Team::~Team() = default;

std::optional<Pin> Team::pin_caller() const {
  if (helpers_.empty()) {
    return std::nullopt;
  }
  return std::optional<Pin>(std::in_place, own_core_);
}

void Team::run(Job job) {
  for (const auto& helper : helpers_) {
    helper->post(job);
  }
  std::exception_ptr first_failure = attempt(job, 0, own_items_);
  for (const auto& helper : helpers_) {
    helper->take_back_if_not_begun();
  }
  for (const auto& helper : helpers_) {
    if (auto failure = helper->finish(); !first_failure) {
      first_failure = std::move(failure);
    }
  }
  if (first_failure) {
    std::rethrow_exception(first_failure);
  }
}

}  // namespace rlbench::threads
