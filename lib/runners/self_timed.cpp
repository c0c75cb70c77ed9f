#include "lib/runners/self_timed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

#include "lib/files/files.hpp"
#include "lib/process/tasks.hpp"
#include "lib/runners/command_runner.hpp"
#include "lib/stats/estimator.hpp"

namespace rlbench::runners {
namespace {

// The most that every version of Google Benchmark runs.
constexpr double most_calls = 1e9;
constexpr double thread_sample_seconds = 0.001;
// A loop may pause its clock for most of its time. More calls may add this much to a run, beyond
// doubling it.
constexpr double most_added_seconds = 0.1;

/// What the first runs of a benchmark showed.
struct Calibration {
  suite::Traits traits{.round = suite::RoundKind::self_timed_run, .sliceable = false};
  /// The benchmark has never been seen with a second thread or process.
  bool alone = true;
  std::optional<std::string> figure_unit;
};

/// One run, as one of the benchmarks that it timed sees it.
struct Run {
  LoopTiming loop;
  model::Round whole;
  std::int64_t peak_bytes = 0;
  bool alone = true;
};

/// The runs that were made for other benchmarks, by the fullname, revisions, seed and confinement
/// of the pair that they suit. The other side's were made in turn with them.
using SpareRuns =
    std::map<std::tuple<std::string, std::string, std::uint64_t, bool>, std::deque<Run>>;

class SelfTimedRunner final : public suite::Runner {
 public:
  SelfTimedRunner(const SelfTimedProgram& program, const std::string& fullname,
                  std::optional<Calibration>& known, SpareRuns& spare, suite::RunOptions options)
      : program_(&program),
        known_(&known),
        spare_(&spare),
        options_(std::move(options)),
        request_{.fullname = fullname, .results = folder_.path() / "results"} {}

  suite::Traits set_up() override {
    calibration_ = known_->has_value() ? known_->value() : known_->emplace(calibrate());
    peak_bytes_ = 0;
    return calibration_.traits;
  }

  void begin(const suite::RoundRequest& request) override {
    const auto& calibrated = calibration_.traits.calibrated;
    request_.calls = request.iterations;
    request_.seconds =
        calibrated ? static_cast<double>(request_.calls) * calibrated->seconds_per_call : 1e-9;
    run_.reset();
    if (auto* runs = spare_runs_of(request_.fullname); runs != nullptr && !runs->empty()) {
      latest_ = runs->front();
      runs->pop_front();
      return;
    }
    const auto command = program_->command(request_, options_);
    std::filesystem::remove(request_.results);
    transcript_.clear();
    samples_.clear();
    run_ = command_runner(command, options_, program_->before_each, &transcript_);
    run_->confine(cores_);
    run_->prepare();
    run_->begin({});
  }

  std::optional<model::Round> await(process::Clock::time_point deadline) override {
    auto& alone = calibration_.alone;
    while (run_) {
      if (const auto whole =
              run_->await(std::min(deadline, process::after(thread_sample_seconds)))) {
        read_results(*whole);
        break;
      }
      const pid_t root = run_->tree()->id();
      alone = alone && process::tasks_under(root).size() <= 1;
      std::error_code missing;
      const auto bytes = std::filesystem::file_size(request_.results, missing);
      samples_.push_back({.seconds = process::seconds_since(run_->tree()->started()),
                          .delay_seconds = process::times_of(root, root).delay_seconds,
                          .result_bytes = missing ? 0 : bytes});
      if (process::Clock::now() >= deadline) {
        return std::nullopt;
      }
    }
    check_figure();
    alone = alone && latest_.alone;
    peak_bytes_ = std::max(peak_bytes_, latest_.peak_bytes);
    return round_of(latest_.loop, static_cast<double>(request_.calls), latest_.whole, alone);
  }

  [[nodiscard]] const process::Tree* tree() const override { return run_ ? run_->tree() : nullptr; }
  void confine(std::span<const int> cores) override { cores_.assign_range(cores); }
  std::string output() override { return run_ ? run_->output() : ""; }
  suite::Finished finish() override {
    return {.peak_bytes = peak_bytes_,
            .metadata = {.figure_unit = calibration_.figure_unit.value_or("")}};
  }

 private:
  void check_figure() {
    const auto& loop = latest_.loop;
    if (loop.problem) {
      throw suite::Failure::unreadable(*loop.problem, output());
    }
    if (const auto earlier = std::exchange(calibration_.figure_unit, loop.figure_unit);
        earlier && earlier != loop.figure_unit) {
      throw suite::Failure::unreadable(
          fmt::format("printed its figure in '{}' and then in '{}'; have it print in one unit",
                      *earlier, loop.figure_unit),
          output());
    }
  }

  std::deque<Run>* spare_runs_of(const std::string& fullname) {
    const auto& revisions = options_.revisions;
    return revisions ? &(*spare_)[{fullname, *revisions, options_.seed, cores_.empty()}] : nullptr;
  }

  void read_results(const model::Round& whole) {
    const auto tail = output();
    const auto timings = program_->read(request_, {.whole = transcript_, .tail = tail});
    if (!timings.contains(request_.fullname)) {
      throw suite::Failure::unreadable("is missing from the results of its own run", tail);
    }
    for (const auto& [fullname, loop] : timings) {
      Run run{.loop = loop,
              .whole = whole,
              .peak_bytes = run_->finish().peak_bytes,
              .alone = calibration_.alone};
      run.loop.threaded = loop.cpu_seconds_per_call ? loop.threaded : !run.alone;
      if (loop.span && run.alone) {
        run.loop.cpu_seconds_per_call =
            loop.seconds_per_call * (1 - delayed_share(*loop.span, samples_));
      }
      if (fullname == request_.fullname) {
        latest_ = run;
      } else if (auto* runs = spare_runs_of(fullname)) {
        runs->push_back(run);
      }
    }
  }

  /// Runs the benchmark with ever more calls, until they take long enough to tell its pace.
  Calibration calibrate() {
    const auto& loop = latest_.loop;
    double first_run_seconds = 0;
    std::optional<double> first_items;
    for (std::int64_t calls = 1;;) {
      begin({.iterations = calls});
      const auto round = await(process::after(options_.timeout_seconds));
      if (!round) {
        throw options_.timed_out("a round", output());
      }
      const double seconds = round->seconds - (loop.threaded ? 0 : round->delay_seconds);
      const double per_call = std::max(seconds / static_cast<double>(calls), shortest_call_seconds);
      const double run = stats::net_seconds(latest_.whole, loop.threaded);
      first_run_seconds = calls == 1 ? run : first_run_seconds;
      // One run does not tell how much of it was the loop.
      const double added = std::max(run - first_run_seconds, 1e-6);
      const double growth =
          calls == 1 ? 10 : std::min(1000.0, (first_run_seconds + most_added_seconds) / added);
      const std::int64_t wanted =
          std::llround(std::clamp(std::min(std::ceil(program_->loop_seconds / per_call),
                                           growth * static_cast<double>(calls)),
                                  1.0, most_calls));
      const auto fixed = loop.fixed_calls;
      calibration_.traits.calibrated = {.seconds_per_call = per_call,
                                        .seconds_per_run = latest_.whole.seconds,
                                        .calls = fixed.value_or(wanted),
                                        .fixed = fixed.has_value(),
                                        .threaded = loop.threaded};
      first_items = calls == 1 ? loop.items : first_items;
      if (fixed || wanted <= 2 * calls) {
        break;
      }
      calls = wanted;
    }
    // A count that depends on the number of calls is not the work of one.
    if (loop.items == first_items) {
      calibration_.traits.items = loop.items;
      calibration_.traits.item_unit = loop.item_unit;
    }
    return calibration_;
  }

  const SelfTimedProgram* program_;
  std::optional<Calibration>* known_;
  SpareRuns* spare_;
  suite::RunOptions options_;
  Calibration calibration_;
  std::vector<int> cores_;
  files::TemporaryDirectory folder_;
  LoopRequest request_;
  std::string transcript_;
  std::vector<RunSample> samples_;
  /// The run under way or just ended; null for a spare one.
  std::unique_ptr<suite::Runner> run_;
  Run latest_;
  std::int64_t peak_bytes_ = 0;
};

class SelfTimedSuite final : public suite::Suite {
 public:
  explicit SelfTimedSuite(SelfTimedProgram program) : program_(std::move(program)) {}

  std::vector<model::Benchmark> list(const suite::RunOptions& options) override {
    return program_.list(options);
  }

  std::unique_ptr<suite::Runner> start(std::span<const model::Benchmark> benchmarks,
                                       const suite::RunOptions& options) override {
    const auto& name = benchmarks.front().fullname;
    return std::make_unique<SelfTimedRunner>(program_, name, known_[name], spare_, options);
  }

 private:
  SelfTimedProgram program_;
  /// Each benchmark is calibrated once, since that costs runs of the program.
  std::map<std::string, std::optional<Calibration>> known_;
  SpareRuns spare_;
};

}  // namespace

std::unique_ptr<suite::Suite> self_timed_suite(SelfTimedProgram program) {
  return std::make_unique<SelfTimedSuite>(std::move(program));
}

Printed run_once(const process::Command& command, const suite::RunOptions& options,
                 const std::optional<process::Command>& before) {
  Printed printed;
  const auto runner = command_runner(command, options, before, &printed.whole);
  runner->prepare();
  runner->begin({});
  if (!runner->await(process::after(options.timeout_seconds))) {
    throw options.timed_out("set-up", runner->output());
  }
  printed.tail = runner->output();
  return printed;
}

double delayed_share(const LoopSpan& loop, std::span<const RunSample> samples) {
  if (samples.empty()) {
    return 0;
  }
  const auto written =
      std::ranges::lower_bound(samples, loop.result_bytes, {}, &RunSample::result_bytes);
  const auto& end = written == samples.end() ? samples.back() : *written;
  const auto& start =
      *std::ranges::lower_bound(samples, end.seconds - loop.seconds, {}, &RunSample::seconds);
  // The kernel counts a wait only once it has ended, so in a short loop the share can be far off.
  constexpr double most = 0.9;
  return std::clamp((end.delay_seconds - start.delay_seconds) / loop.seconds, 0.0, most);
}

model::Round round_of(const LoopTiming& loop, double calls, const model::Round& whole, bool alone) {
  model::Round round{.seconds = calls * loop.seconds_per_call};
  if (loop.own_clock) {
    return round;
  }
  const double share = round.seconds / whole.seconds;
  if (!loop.cpu_seconds_per_call) {
    // The whole run's delay tells only whether the machine was calm.
    round.cpu_seconds = loop.threaded ? share * whole.cpu_seconds : 0;
    round.delay_seconds = loop.threaded ? share * whole.delay_seconds : 0;
    return round;
  }
  round.cpu_seconds = calls * *loop.cpu_seconds_per_call;
  round.slept = whole.slept;
  const double off_core = std::max(0.0, round.seconds - round.cpu_seconds);
  const double share_by_time = whole.delay_seconds * share;
  if (loop.threaded) {
    round.delay_seconds = share_by_time;
  } else if (!alone) {
    // The loop may have waited for another's work, which its own CPU time does not show.
    round.delay_seconds = std::min(share_by_time, off_core);
  } else if (whole.delay_seconds > 0) {
    // It was either asleep or held back, and is taken to have been so as the process was.
    round.delay_seconds = off_core * whole.delay_seconds /
                          std::max(whole.delay_seconds, whole.seconds - whole.cpu_seconds);
  }
  return round;
}

}  // namespace rlbench::runners
