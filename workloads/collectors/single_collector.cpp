#include "workloads/collectors/single_collector.hpp"

#include <utility>
#include <vector>

namespace rlbench::collectors {
namespace {

std::vector<Worker> as_vector(Worker worker) {
  std::vector<Worker> workers;
  workers.push_back(std::move(worker));
  return workers;
}

}  // namespace

SingleCollector::SingleCollector(Worker worker, const Settings& settings)
    : Collector(as_vector(std::move(worker)), settings),
      steps_(workers().front().steps_for(settings.frames_per_batch)) {
  warn_if_uneven(steps_ * std::ssize(workers().front().envs()));
}

Record SingleCollector::collect() { return workers().front().collect(steps_, ids()); }

}  // namespace rlbench::collectors
