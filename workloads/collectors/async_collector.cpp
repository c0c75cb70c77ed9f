#include "workloads/collectors/async_collector.hpp"

#include <algorithm>
#include <utility>

#include "workloads/threads/affinity.hpp"

namespace rlbench::collectors {

AsyncCollector::AsyncCollector(std::vector<Worker> any_workers, const Settings& settings)
    : Collector(std::move(any_workers), settings), states_(workers().size()) {
  const auto cores = threads::allowed_cores();
  for (std::size_t worker = 0; worker < workers().size(); ++worker) {
    const std::int64_t steps = workers()[worker].steps_for(settings.frames_per_batch);
    warn_if_uneven(steps * std::ssize(workers()[worker].envs()));
    threads_.emplace_back(
        [this, worker, steps, core = cores[worker % cores.size()]](const std::stop_token& stop) {
          const threads::Pin pin(core);
          serve(stop, worker, steps);
        });
  }
}

void AsyncCollector::wait_until_idle() {
  std::unique_lock lock(mutex_);
  one_finished_.wait(lock, [this] { return std::ranges::none_of(states_, &WorkerState::busy); });
}

Record AsyncCollector::collect() {
  if (!std::exchange(started_, true)) {
    for (std::size_t worker = 0; worker < states_.size(); ++worker) {
      start_batch(worker);
    }
  }
  std::unique_lock lock(mutex_);
  requested_ = true;
  one_finished_.wait(lock, [this] { return !finished_.empty(); });
  requested_ = false;
  FinishedBatch first = std::move(finished_.front());
  finished_.pop_front();
  lock.unlock();

  if (first.failure) {
    std::rethrow_exception(first.failure);
  }
  if (!first.started_next && continues_after(first.batch.frames())) {
    start_batch(first.worker);
  }
  return std::move(first.batch);
}

std::vector<Record> AsyncCollector::take_finished_batches() {
  const std::scoped_lock lock(mutex_);
  std::vector<Record> batches;
  // A failure stays, for the next request to throw.
  for (; !finished_.empty() && !finished_.front().failure; finished_.pop_front()) {
    batches.push_back(std::move(finished_.front().batch));
  }
  started_ = !finished_.empty();
  return batches;
}

void AsyncCollector::start_batch(std::size_t worker) {
  {
    const std::scoped_lock lock(mutex_);
    states_[worker].busy = true;
  }
  states_[worker].wakeup.notify_one();
}

void AsyncCollector::serve(const std::stop_token& stop, std::size_t worker, std::int64_t steps) {
  WorkerState& state = states_[worker];
  std::unique_lock lock(mutex_);
  while (state.wakeup.wait(lock, stop, [&state] { return state.busy; })) {
    lock.unlock();
    FinishedBatch result{.worker = worker};
    try {
      result.batch = workers()[worker].collect(steps, ids(), stop);
    } catch (...) {
      result.failure = std::current_exception();
    }
    lock.lock();
    // Sleeping until the caller has woken and started the next batch would leave this core idle.
    result.started_next = requested_ && finished_.empty() && !result.failure &&
                          continues_after(result.batch.frames());
    state.busy = result.started_next;
    finished_.push_back(std::move(result));
    lock.unlock();
    one_finished_.notify_one();
    lock.lock();
  }
}

}  // namespace rlbench::collectors
