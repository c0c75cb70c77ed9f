#include "workloads/threads/pinned_thread_pool.hpp"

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

class alignas(cache_line) PinnedThreadPool::PoolThread {
 public:
  PoolThread(std::size_t begin, std::size_t end, std::size_t core)
      : begin_(begin), end_(end), thread_([this, core] { serve(core); }) {}
  PoolThread(const PoolThread&) = delete;
  PoolThread& operator=(const PoolThread&) = delete;
  PoolThread(PoolThread&&) = delete;
  PoolThread& operator=(PoolThread&&) = delete;
  ~PoolThread() {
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
  // These two belong to this thread while the state is running, else to the caller.
  Job job_;
  std::exception_ptr failure_;
  std::size_t begin_;
  std::size_t end_;
  std::thread thread_;
};

PinnedThreadPool::PinnedThreadPool(std::size_t items, std::size_t max_threads) : own_items_(items) {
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
    other_threads_.push_back(
        std::make_unique<PoolThread>(start_of(share), start_of(share + 1), cores[share]));
  }
}

PinnedThreadPool::~PinnedThreadPool() = default;

std::optional<Pin> PinnedThreadPool::pin_caller() const {
  if (other_threads_.empty()) {
    return std::nullopt;
  }
  return std::optional<Pin>(std::in_place, own_core_);
}

void PinnedThreadPool::run(Job job) {
  for (const auto& thread : other_threads_) {
    thread->post(job);
  }
  std::exception_ptr first_failure = attempt(job, 0, own_items_);
  for (const auto& thread : other_threads_) {
    thread->take_back_if_not_begun();
  }
  for (const auto& thread : other_threads_) {
    if (auto failure = thread->finish(); !first_failure) {
      first_failure = std::move(failure);
    }
  }
  if (first_failure) {
    std::rethrow_exception(first_failure);
  }
}

}  // namespace rlbench::threads
