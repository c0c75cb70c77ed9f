#include "lib/suite/prefixed_suite.hpp"

#include <ranges>
#include <utility>

namespace rlbench::suite {
namespace {

class PrefixedSuite final : public Suite {
 public:
  PrefixedSuite(std::unique_ptr<Suite> inner, std::string prefix)
      : inner_(std::move(inner)), prefix_(std::move(prefix)) {}

  bool begin_listing(const RunOptions& options) override { return inner_->begin_listing(options); }

  std::vector<model::Benchmark> list(const RunOptions& options) override {
    auto benchmarks = inner_->list(options);
    for (auto& benchmark : benchmarks) {
      benchmark.fullname.insert(0, prefix_);
    }
    return benchmarks;
  }

  std::unique_ptr<Runner> start(std::span<const model::Benchmark> benchmarks,
                                const RunOptions& options) override {
    std::vector<model::Benchmark> unprefixed(std::from_range, benchmarks);
    for (auto& benchmark : unprefixed) {
      benchmark.fullname.erase(0, prefix_.size());
    }
    return inner_->start(unprefixed, options);
  }

 private:
  std::unique_ptr<Suite> inner_;
  std::string prefix_;
};

}  // namespace

std::unique_ptr<Suite> prefixed_suite(std::unique_ptr<Suite> inner, std::string prefix) {
  return std::make_unique<PrefixedSuite>(std::move(inner), std::move(prefix));
}

}  // namespace rlbench::suite
