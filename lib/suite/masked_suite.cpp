#include "lib/suite/masked_suite.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "lib/json/fields.hpp"
#include "lib/process/secrets.hpp"

namespace rlbench::suite {
namespace {

using process::Masker;

/// Runs `action`, and masks what it throws.
template <typename Action>
auto masking_errors(const Masker& mask, Action action) {
  try {
    return action();
  } catch (const Failure& failure) {
    throw Failure(mask(failure.what()), mask(failure.output()), failure.excusable());
  } catch (const Skipped& skipped) {
    throw Skipped(mask(skipped.what()));
  } catch (const CannotRun& error) {
    throw CannotRun(mask(error.what()), error.hint(), error.excusable());
  }
}

std::string masked_json(const Masker& mask, const std::string& text) {
  return json::dump(json::Ordered::parse(text, [&](int, auto, json::Ordered& value) {
    if (value.is_string()) {
      value = mask(value.get<std::string>());
    }
    return true;
  }));
}

class MaskedRunner final : public Runner {
 public:
  MaskedRunner(std::unique_ptr<Runner> inner, const Masker& mask)
      : inner_(std::move(inner)), mask_(&mask) {}

  void await_start() override {
    masking_errors(*mask_, [&] { inner_->await_start(); });
  }
  void begin_set_up(std::size_t position) override {
    masking_errors(*mask_, [&] { inner_->begin_set_up(position); });
  }
  Traits set_up() override {
    auto traits = masking_errors(*mask_, [&] { return inner_->set_up(); });
    traits.item_unit = traits.item_unit.transform(*mask_);
    return traits;
  }
  void dismiss() override {
    masking_errors(*mask_, [&] { inner_->dismiss(); });
  }
  void prepare() override {
    masking_errors(*mask_, [&] { inner_->prepare(); });
  }
  void begin(const RoundRequest& request) override {
    masking_errors(*mask_, [&] { inner_->begin(request); });
  }
  std::optional<model::Round> await(process::Clock::time_point deadline) override {
    return masking_errors(*mask_, [&] { return inner_->await(deadline); });
  }
  [[nodiscard]] const process::Tree* tree() const override { return inner_->tree(); }
  void confine(std::span<const int> cores) override { inner_->confine(cores); }
  std::string output() override { return (*mask_)(inner_->output()); }

  void begin_finish() override { inner_->begin_finish(); }
  Finished finish() override {
    auto finished = masking_errors(*mask_, [&] { return inner_->finish(); });
    auto& metadata = finished.metadata;
    metadata.group = metadata.group.transform(*mask_);
    metadata.figure_unit = (*mask_)(metadata.figure_unit);
    for (auto* table : {&metadata.params, &metadata.extra_info}) {
      *table = table->transform([&](const std::string& text) { return masked_json(*mask_, text); });
    }
    for (auto* texts : {&metadata.warnings, &metadata.trajectory.fields}) {
      std::ranges::transform(*texts, texts->begin(), *mask_);
    }
    for (const auto& [name, value] : std::exchange(metadata.conditions, {})) {
      metadata.conditions[(*mask_)(name)] = value;
    }
    return finished;
  }

 private:
  std::unique_ptr<Runner> inner_;
  const Masker* mask_;
};

class MaskedSuite final : public Suite {
 public:
  MaskedSuite(std::unique_ptr<Suite> inner, const process::Environment& given)
      : inner_(std::move(inner)), mask_name_(given) {}

  bool begin_listing(const RunOptions& options) override { return inner_->begin_listing(options); }

  std::vector<model::Benchmark> list(const RunOptions& options) override {
    auto benchmarks = masking_errors(mask_, [&] { return inner_->list(options); });
    for (auto& benchmark : benchmarks) {
      unmasked_.emplace(mask_name_(benchmark.fullname), benchmark);
      for (auto* name : {&benchmark.fullname, &benchmark.name}) {
        *name = mask_name_(*name);
      }
      for (auto* name : {&benchmark.group, &benchmark.param, &benchmark.inputs}) {
        *name = name->transform(mask_name_);
      }
      if (auto& stopped = benchmark.stopped) {
        stopped->reason = mask_(stopped->reason);
        stopped->output = mask_(stopped->output);
      }
    }
    return benchmarks;
  }

  std::unique_ptr<Runner> start(std::span<const model::Benchmark> benchmarks,
                                const RunOptions& options) override {
    std::vector<model::Benchmark> unmasked;
    for (const auto& benchmark : benchmarks) {
      unmasked.push_back(unmasked_.at(benchmark.fullname));
    }
    return std::make_unique<MaskedRunner>(inner_->start(unmasked, options), mask_);
  }

 private:
  std::unique_ptr<Suite> inner_;
  Masker mask_;
  /// Names must not change with a variable that the benchmark never saw.
  Masker mask_name_;
  std::map<std::string, model::Benchmark> unmasked_;
};

}  // namespace

std::unique_ptr<Suite> masked_suite(std::unique_ptr<Suite> inner,
                                    const process::Environment& given) {
  return std::make_unique<MaskedSuite>(std::move(inner), given);
}

}  // namespace rlbench::suite
