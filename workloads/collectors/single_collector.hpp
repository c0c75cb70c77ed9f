#pragma once

#include <cstdint>

#include "workloads/collectors/collector.hpp"

namespace rlbench::collectors {

/// Collects on the calling thread. Batches are [N, ceil(F / N)].
class SingleCollector final : public Collector {
 public:
  SingleCollector(Worker worker, const Settings& settings);

 private:
  Record collect() override;

  std::int64_t steps_;
};

}  // namespace rlbench::collectors
