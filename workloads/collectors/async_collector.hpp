#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "workloads/collectors/collector.hpp"

namespace rlbench::collectors {

/// A collector whose workers each stay one batch ahead, on threads of their own, from the first
/// request on. A request gets the batch that was finished first, [N, ceil(F / N)], and starts that
/// worker on another. Destruction stops the workers at their next step.
class AsyncCollector final : public Collector {
 public:
  AsyncCollector(std::vector<Worker> any_workers, const Settings& settings);

  void wait_until_idle() override;

 private:
  struct FinishedBatch {
    std::size_t worker = 0;
    Record batch;
    std::exception_ptr failure;
    bool started_next =
        false;  // A request was waiting, so the worker began its next batch by itself.
  };

  struct WorkerState {
    bool busy = false;  // True from `start_batch` until the worker has nothing to do.
    std::condition_variable_any wakeup;
  };

  Record collect() override;
  [[nodiscard]] bool runs_ahead() const override { return started_; }
  [[nodiscard]] std::vector<Record> take_finished_batches() override;
  void start_batch(std::size_t worker);
  void serve(const std::stop_token& stop, std::size_t worker, std::int64_t steps);

  bool started_ = false;
  std::mutex mutex_;  // Guards `requested_`, `states_` and `finished_`.
  bool requested_ = false;
  std::vector<WorkerState> states_;
  std::deque<FinishedBatch> finished_;
  std::condition_variable one_finished_;
  // The threads come last, so that they are joined before the other members are destroyed.
  std::vector<std::jthread> threads_;
};

}  // namespace rlbench::collectors
