#include "lib/suite/google_suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <random>
#include <utility>

#include "lib/files/files.hpp"
#include "lib/process/tasks.hpp"
#include "lib/results/read.hpp"
#include "lib/results/statistics.hpp"
#include "lib/suite/command_suite.hpp"
#include "lib/suite/google_program.hpp"
#include "lib/suite/google_round.hpp"

namespace rlbench::suite {
namespace {

constexpr double run_seconds = 0.005;
// The most that every version of the library runs.
constexpr double most_calls = 1e9;
// A small part of a clock cycle: the compiler has removed the loop.
constexpr double shortest_call_seconds = 1e-12;
constexpr double glance_seconds = 0.001;

/// The library spells ->Iterations(N) into the name.
std::optional<std::int64_t> fixed_calls(std::string_view name) {
  constexpr std::string_view key = "/iterations:";
  std::int64_t calls = 0;
  if (const auto at = name.rfind(key); at != std::string_view::npos) {
    name.remove_prefix(at + key.size());
    std::from_chars(name.begin(), name.end(), calls);
  }
  return calls > 0 ? std::optional(calls) : std::nullopt;
}

/// What the trial runs of a benchmark showed.
struct Findings {
  Traits traits;
  /// It has never been seen with a second thread or process.
  bool alone = true;
};

class GoogleRunner final : public Runner {
 public:
  GoogleRunner(process::Command command, bool takes_counts, std::string name, Conditions conditions)
      : command_(std::move(command)),
        takes_counts_(takes_counts),
        name_(std::move(name)),
        conditions_(std::move(conditions)),
        random_(conditions_.seed) {
    if (!fixed_calls(name_)) {
      // One untimed pass of the loop. As a variable, it yields to the user's flag, and versions
      // that lack it pass over it.
      command_.environment.emplace("BENCHMARK_MIN_WARMUP_TIME", "1e-9");
    }
  }

  /// Runs it with ever more calls, until they take long enough to tell its pace.
  Findings try_out() {
    // A freeze does not stop its clock any more than it stops a device.
    traits_ = {.process_per_round = true, .offloads = true};
    std::optional<double> first_items;
    Pace pace{.fixed_calls = fixed_calls(name_)};
    for (std::int64_t calls = 1;;) {
      begin(calls, false);
      const auto round = await(process::after(conditions_.timeout_seconds));
      if (!round) {
        throw Failure(timed_out("a round", conditions_), output());
      }
      const double delay = latest_.threaded ? 0 : round->delay_seconds;
      pace.seconds_per_call = std::max((round->seconds - delay) / calls_, shortest_call_seconds);
      pace.seconds_per_run = latest_run_seconds_;
      pace.threaded = latest_.threaded;
      traits_.pace = pace;
      first_items = calls == 1 ? latest_.items : first_items;
      const auto wanted = calls_to_fill_a_run(pace.seconds_per_call);
      if (pace.fixed_calls || wanted <= 2 * calls) {
        break;
      }
      calls = std::min(wanted, 1000 * calls);
    }
    // A count that depends on the number of calls is not the work of one.
    if (latest_.items == first_items) {
      traits_.items = latest_.items;
      traits_.item_unit = latest_.item_unit;
    }
    peak_bytes_ = 0;
    random_.seed(conditions_.seed);
    return {.traits = traits_, .alone = alone_};
  }

  void adopt(const Findings& findings) {
    traits_ = findings.traits;
    alone_ = findings.alone;
  }

  [[nodiscard]] Traits traits() const override { return traits_; }

  void prepare() override {}

  void begin(std::int64_t iterations, bool /*want_digest*/) override {
    calls_ = static_cast<double>(iterations);
    const double seconds = traits_.pace ? calls_ * traits_.pace->seconds_per_call : 1e-9;
    auto command = google::with_flags(
        command_,
        {{"filter", google::filter_for(name_)},
         {"min_time", takes_counts_ ? fmt::format("{}x", iterations) : fmt::to_string(seconds)},
         {"repetitions", "1"},
         {"out", results_file().string()},
         {"out_format", "json"}});
    // Recent versions turn address randomisation off. This at least moves the stack from run to
    // run, so that one lucky alignment does not favour a side in every pair.
    command.environment["RLBENCH_PADDING"] = std::string(random_() % 4096, ' ');
    std::filesystem::remove(results_file());
    run_ = command_suite(name_, command)->start({}, conditions_);
    run_->confine(cores_);
    run_->begin(1, false);
  }

  std::optional<Round> await(process::Clock::time_point deadline) override {
    do {
      if (const auto whole = run_->await(std::min(deadline, process::after(glance_seconds)))) {
        peak_bytes_ = std::max(peak_bytes_, run_->finish());
        latest_ = reported();
        latest_run_seconds_ = whole->seconds;
        return google::round_of(latest_, calls_, *whole, alone_);
      }
      alone_ = alone_ && process::tasks_under(run_->tree()->id()).size() <= 1;
    } while (process::Clock::now() < deadline);
    return std::nullopt;
  }

  [[nodiscard]] const process::Tree* tree() const override { return run_ ? run_->tree() : nullptr; }
  void confine(std::span<const int> cores) override { cores_.assign_range(cores); }
  std::string output() override { return run_ ? run_->output() : ""; }
  std::int64_t finish() override { return peak_bytes_; }

 private:
  [[nodiscard]] std::filesystem::path results_file() const {
    return folder_.path() / "results.json";
  }

  /// What the run that has just ended says of the benchmark.
  results::Saved reported() {
    std::vector<results::Saved> all;
    try {
      all = results::read(results_file()).benchmarks;
    } catch (const Error& error) {
      throw Failure(fmt::format("exited without writing its results: {}", error.what()), output());
    }
    const auto own = std::ranges::find(all, name_, &results::Saved::fullname);
    if (own == all.end()) {
      throw Failure("is missing from the results of its own run", output());
    }
    if (const auto& error = own->error) {
      throw Failure("reported an error: " + *error, output());
    }
    if (const auto& skip = own->skip) {
      throw Skipped(*skip);
    }
    if (!results::is_usable(own->ops)) {
      throw Failure("reported a time that is zero, negative or not finite", output());
    }
    if (1 / own->ops < shortest_call_seconds) {
      throw Skipped("its loop takes no time; pass its result to benchmark::DoNotOptimize");
    }
    return std::move(*own);
  }

  process::Command command_;
  bool takes_counts_;
  std::string name_;
  Conditions conditions_;
  std::mt19937_64 random_;
  Traits traits_;
  bool alone_ = true;
  std::vector<int> cores_;
  files::TemporaryDirectory folder_;
  std::unique_ptr<Runner> run_;
  double calls_ = 1;
  results::Saved latest_;
  double latest_run_seconds_ = 0;
  std::int64_t peak_bytes_ = 0;
};

class GoogleSuite final : public Suite {
 public:
  explicit GoogleSuite(process::Command command) : command_(std::move(command)) {}

  [[nodiscard]] std::vector<Benchmark> list(const Conditions& conditions) const override {
    std::vector<Benchmark> benchmarks;
    for (const auto& name : google::list_names(command_, conditions)) {
      const auto slash = name.find('/');
      benchmarks.push_back({.fullname = name, .name = name, .group = name.substr(0, slash)});
      if (slash != std::string::npos) {
        benchmarks.back().param = name.substr(slash + 1);
      }
    }
    return benchmarks;
  }

  [[nodiscard]] std::unique_ptr<Runner> start(const Benchmark& benchmark,
                                              const Conditions& conditions) const override {
    const bool counts = takes_counts_ ? *takes_counts_ : google::takes_counts(command_, conditions);
    takes_counts_ = counts;
    auto runner = std::make_unique<GoogleRunner>(command_, counts, benchmark.fullname, conditions);
    if (const auto known = findings_.find(benchmark.fullname); known != findings_.end()) {
      runner->adopt(known->second);
    } else {
      findings_.emplace(benchmark.fullname, runner->try_out());
    }
    return runner;
  }

 private:
  process::Command command_;
  // Found out once, since each answer costs runs of the program.
  mutable std::optional<bool> takes_counts_;
  mutable std::map<std::string, Findings> findings_;
};

}  // namespace

std::unique_ptr<Suite> google_suite(const process::Command& command) {
  return std::make_unique<GoogleSuite>(command);
}

std::int64_t calls_to_fill_a_run(double seconds_per_call) {
  return std::llround(std::clamp(std::ceil(run_seconds / seconds_per_call), 1.0, most_calls));
}

}  // namespace rlbench::suite
