#include "workloads/collectors/single_collector.hpp"

#include <utility>
#include <vector>

namespace rlbench::collectors {
namespace {

std::vector<Worker> alone(Worker worker) {
  std::vector<Worker> workers;
  workers.push_back(std::move(worker));
  return workers;
}

}  // namespace

SingleCollector::SingleCollector(Worker worker, const Settings& settings)
    : Collector(alone(std::move(worker)), settings),
      steps_(workers().front().steps_for(settings.frames_per_batch)) {
  expect_batches_of(steps_ * std::ssize(workers().front().envs()));
}

Record SingleCollector::collect() { return workers().front().collect(steps_, ids()); }

}  // namespace rlbench::collectors
