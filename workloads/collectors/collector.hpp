#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workloads/collectors/worker.hpp"
#include "workloads/record/record.hpp"

namespace rlbench::collectors {

struct Settings {
  std::int64_t frames_per_batch = 0;
  /// Negative for no end. The batch that reaches it is delivered whole.
  std::int64_t total_frames = -1;
  std::uint64_t seed = 0;
};

/// Yields batches of transitions. Episodes continue from one batch to the next, and each has its
/// own value in "collector.traj_ids".
class Collector {
 public:
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  Collector(Collector&&) = delete;
  Collector& operator=(Collector&&) = delete;
  virtual ~Collector() = default;

  /// A batch that is never written to again, or nothing once `total_frames` are delivered.
  /// Throws what a worker threw, and then throws it again at every later call.
  [[nodiscard]] std::optional<Record> next();

  /// Seeds every worker afresh, and begins new episodes with new ids. Batches that are already
  /// under way are finished first, and still delivered.
  void restart(std::uint64_t seed);

  /// Returns once no batch is being collected ahead.
  virtual void wait_until_idle() {}

  [[nodiscard]] std::int64_t frames_delivered() const { return frames_delivered_; }

  /// Where the settings do not divide evenly, what is delivered instead.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 protected:
  Collector(std::vector<Worker> workers, const Settings& settings);

  [[nodiscard]] std::span<Worker> workers() { return workers_; }
  [[nodiscard]] IdCounter& ids() { return ids_; }

  /// Whether iteration goes on after `frames` more are delivered.
  [[nodiscard]] bool continues_after(std::int64_t frames) const;

  /// Warns unless batches of `frames` are just what the settings ask for.
  void expect_batches_of(std::int64_t frames);

 private:
  virtual Record collect() = 0;

  void restart_workers(std::uint64_t seed);
  void warn(std::string warning);

  std::vector<Worker> workers_;
  Settings settings_;
  IdCounter ids_ = 0;
  std::int64_t frames_delivered_ = 0;
  std::exception_ptr failure_;
  std::vector<std::string> warnings_;
};

}  // namespace rlbench::collectors
