#include "lib/runners/command_runner.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "lib/process/tasks.hpp"
#include "lib/runners/output_tail.hpp"

namespace rlbench::runners {
namespace {

using process::Clock;

// A thread's delay can be read only while it lives, so this much of it may go unseen.
constexpr double sample_seconds = 0.001;

double own_delay() {
  return process::times_of(::getpid(), static_cast<pid_t>(::syscall(SYS_gettid))).delay_seconds;
}

class CommandRunner final : public suite::Runner {
 public:
  CommandRunner(process::Command command, std::unique_ptr<suite::Runner> before_each,
                suite::RunOptions options, std::string* transcript)
      : command_(std::move(command)),
        before_each_(std::move(before_each)),
        options_(std::move(options)),
        output_(transcript) {}

  suite::Traits set_up() override { return {.round = suite::RoundKind::whole_run}; }

  void prepare() override {
    if (!before_each_) {
      return;
    }
    try {
      before_each_->begin({});
      if (!before_each_->await(process::after(options_.timeout_seconds))) {
        throw options_.timed_out("a run", before_each_->output());
      }
    } catch (const suite::Failure& failure) {
      throw suite::Failure(std::string("its `prepare` ") + failure.what(), failure.output(),
                           failure.excusable());
    }
  }

  void begin(const suite::RoundRequest& request) override {
    command_.environment["RLBENCH_START_IS_TIMED"] = request.recorded ? "1" : "0";
    output_.restart_count();
    delays_.clear();
    tree_ = std::make_unique<process::Tree>(
        command_,
        process::StartOptions{
            .output = output_.write_end(), .errors = output_.write_end(), .cores = cores_});
  }

  std::optional<model::Round> await(Clock::time_point deadline) override {
    while (true) {
      std::array<pollfd, 2> watched{{{.fd = tree_->exit_descriptor(), .events = POLLIN},
                                     {.fd = output_.read_end(), .events = POLLIN}}};
      const double delay_before = own_delay();
      process::wait_for(watched, std::min(deadline, process::after(sample_seconds)));
      if (watched[0].revents != 0) {
        const double seconds = process::seconds_since(tree_->started());
        // Our own wait for a core, after the command ended, is no part of its time.
        return collect(seconds, own_delay() - delay_before);
      }
      output_.drain();
      for (const auto& task : process::tasks_under(tree_->id())) {
        auto& delay = delays_[task.thread];
        delay = std::max(delay, process::times_of(task.process, task.thread).delay_seconds);
      }
      if (Clock::now() >= deadline) {
        return std::nullopt;
      }
    }
  }

  [[nodiscard]] const process::Tree* tree() const override { return tree_.get(); }
  void confine(std::span<const int> cores) override { cores_.assign_range(cores); }
  std::string output() override { return output_.text(); }
  suite::Finished finish() override { return {.peak_bytes = peak_bytes_}; }

 private:
  model::Round collect(double seconds, double lateness) {
    const auto exit = tree_->end();
    delays_[tree_->id()] = exit.delay_seconds;
    tree_.reset();
    output_.drain();
    if (!exit.ok()) {
      throw suite::Failure(exit.describe(), output_.text(), !exit.lacks_command());
    }
    peak_bytes_ = std::max(peak_bytes_, exit.peak_bytes);
    double delay = 0;
    for (const auto& [thread, thread_delay] : delays_) {
      delay += thread_delay;
    }
    // Part of our wait may have overlapped the command, which took at least its CPU time.
    const double least = std::min(seconds, exit.cpu_seconds + delay);
    return {.seconds = std::max(seconds - lateness, least),
            .cpu_seconds = exit.cpu_seconds,
            .delay_seconds = delay,
            .slept = exit.slept,
            .cut_short = exit.left_others};
  }

  process::Command command_;
  std::unique_ptr<suite::Runner> before_each_;
  suite::RunOptions options_;
  std::vector<int> cores_;
  OutputTail output_;
  std::unique_ptr<process::Tree> tree_;
  std::map<pid_t, double> delays_;
  std::int64_t peak_bytes_ = 0;
};

}  // namespace

std::unique_ptr<suite::Runner> command_runner(process::Command command,
                                              const suite::RunOptions& options,
                                              std::optional<process::Command> before_each,
                                              std::string* transcript) {
  const auto runner_for = [&](process::Command own, std::unique_ptr<suite::Runner> before,
                              std::string* whole) {
    own.environment.insert_range(options.variables);
    own.environment["RLBENCH_SEED"] = std::to_string(options.seed);
    own.layout_seed = options.seed;
    own.log = options.log;
    return std::make_unique<CommandRunner>(std::move(own), std::move(before), options, whole);
  };
  return runner_for(std::move(command),
                    before_each ? runner_for(*std::move(before_each), nullptr, nullptr) : nullptr,
                    transcript);
}

}  // namespace rlbench::runners
