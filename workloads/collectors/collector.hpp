#pragma once

// Collectors run policies in environments. Workers and `Settings` go in. Records of transitions or
// of whole episodes come out of `next`, or go straight to a replay buffer. SingleCollector,
// SyncCollector and AsyncCollector differ in which threads collect, and when.

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workloads/collectors/settings.hpp"
#include "workloads/collectors/worker.hpp"
#include "workloads/record/record.hpp"
#include "workloads/trajectories/assembler.hpp"

namespace rlbench::collectors {

/// Yields batches of transitions, or of whole episodes. Episodes continue from one batch of
/// transitions to the next, and each has its own value in "collector.traj_ids".
class Collector {
 public:
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  Collector(Collector&&) = delete;
  Collector& operator=(Collector&&) = delete;
  virtual ~Collector() = default;

  /// Returns a batch that is never written to again, or nothing once `total_frames` are collected.
  /// Complete episodes that are left over by then make a last, short batch. Throws what a worker
  /// threw, and then throws it again at every later call.
  [[nodiscard]] std::optional<Record> next();

  /// Seeds every worker afresh, and begins new episodes with new ids. Batches of transitions that
  /// are already under way are finished first, and still delivered. Episodes that wait to be
  /// yielded whole are dropped.
  void restart(std::uint64_t seed);

  /// Gives each worker's policy the weights that its source has now, from its next step on.
  void update_weights();

  /// Returns once no batch is being collected ahead.
  virtual void wait_until_idle() {}

  /// The number of frames collected toward `total_frames`. Padding does not count.
  [[nodiscard]] std::int64_t frames_delivered() const { return frames_delivered_; }

  /// A message for each setting that does not divide evenly, with what is delivered instead.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 protected:
  Collector(std::vector<Worker> workers, const Settings& settings);

  [[nodiscard]] std::span<Worker> workers() { return workers_; }
  [[nodiscard]] IdCounter& ids() { return ids_; }

  /// Whether collection goes on after `frames` more are delivered.
  [[nodiscard]] bool continues_after(std::int64_t frames) const;

  /// Warns unless batches of `frames` are just what the settings ask for.
  void warn_if_uneven(std::int64_t frames);

 private:
  virtual Record collect() = 0;
  /// Whether the workers no longer wait to be asked for a batch.
  [[nodiscard]] virtual bool runs_ahead() const { return false; }
  /// Removes and returns the batches that were collected ahead, so that the next request starts
  /// afresh. The workers must be idle.
  [[nodiscard]] virtual std::vector<Record> take_finished_batches() { return {}; }

  [[nodiscard]] std::optional<Record> next_transitions();
  [[nodiscard]] std::optional<Record> next_episodes(std::size_t count);
  void store(const Record& batch);
  void restart_workers(std::uint64_t seed);
  void warn(std::string warning);

  std::vector<Worker> workers_;
  Settings settings_;
  IdCounter ids_ = 0;
  trajectories::Assembler episodes_;
  std::int64_t frames_delivered_ = 0;
  std::exception_ptr failure_;
  std::vector<std::string> warnings_;
};

}  // namespace rlbench::collectors
