#include "lib/compare/player.hpp"

#include <algorithm>
#include <utility>

#include "lib/process/tasks.hpp"

namespace rlbench::compare {
namespace {

using process::Clock;

constexpr double glance_seconds = 0.001;

/// Lets a runner's processes run for as long as it lives.
class Thaw {
 public:
  explicit Thaw(const std::unique_ptr<suite::Runner>& runner) : runner_(&runner) {
    if (const auto* processes = tree()) {
      processes->thaw();
    }
  }
  Thaw(const Thaw&) = delete;
  Thaw& operator=(const Thaw&) = delete;
  Thaw(Thaw&&) = delete;
  Thaw& operator=(Thaw&&) = delete;
  ~Thaw() {
    if (const auto* processes = tree()) {
      processes->freeze();
    }
  }

 private:
  [[nodiscard]] const process::Tree* tree() const {
    return *runner_ ? (*runner_)->tree() : nullptr;
  }

  const std::unique_ptr<suite::Runner>* runner_;
};

}  // namespace

template <typename Action>
auto Player::thawed(Action action) {
  const Thaw thaw(runner_);
  try {
    return action();
  } catch (const suite::Failure& failure) {
    throw Dropout(side_, failure);
  } catch (const suite::Skipped& skipped) {
    throw Dropout(side_, skipped);
  }
}

Player::Player(Side side, const Entrant& entrant, suite::Conditions conditions,
               suite::Launch launch)
    : side_(side), conditions_(std::move(conditions)) {
  thawed(
      [&] { runner_ = launch ? launch() : entrant.suite->start(entrant.benchmark, conditions_); });
  traits_ = runner_->traits();
  traits_.offloads = traits_.offloads || conditions_.assignment.gpu;
  samples_.items = traits_.items;
  samples_.item_unit = traits_.item_unit;
}

suite::Round Player::rehearse(std::int64_t iterations) { return whole_round(iterations, true); }

void Player::start_recording(std::int64_t iterations) {
  samples_.iterations = iterations;
  note_memory();
}

void Player::play() {
  // The memory of a process that ends with its round can be read only during the round.
  record(whole_round(samples_.iterations, traits_.process_per_round && samples_.rounds.size() < 2));
}

bool Player::take_turn(double seconds) {
  const bool first_turn = !sliced_;
  if (first_turn) {
    runner_->expect_slicing();
    thawed([&] { runner_->prepare(); });
  }
  auto& sliced = sliced_ ? *sliced_ : sliced_.emplace(runner_->tree());
  const auto round = thawed([&] {
    const auto start = Clock::now();
    const auto deadline = process::after(seconds);
    if (first_turn) {
      runner_->begin(samples_.iterations, false);
    }
    auto ended = watch(deadline);
    sliced.charge(process::seconds_since(start));
    if (!ended && sliced.seconds() > conditions_.timeout_seconds) {
      time_out();
    }
    return ended;
  });
  sliced.look_at(runner_->tree());
  if (round) {
    record(sliced.settle(*round));
    sliced_.reset();
  }
  return round.has_value();
}

SideSamples Player::finish() {
  samples_.peak_bytes = std::max(samples_.peak_bytes, thawed([&] { return runner_->finish(); }));
  samples_.findings = runner_->findings();
  return samples_;
}

suite::Round Player::whole_round(std::int64_t iterations, bool watched) {
  return thawed([&] {
    runner_->prepare();
    const bool first = std::exchange(first_call_, false);
    const auto deadline = process::after(conditions_.timeout_seconds);
    runner_->begin(iterations, first);
    auto round = watched ? watch(deadline) : runner_->await(deadline);
    if (!round) {
      time_out();
    }
    if (first) {
      samples_.digest = round->digest;
    }
    round->on_gpu = conditions_.assignment.gpu.has_value();
    return *std::move(round);
  });
}

std::optional<suite::Round> Player::watch(Clock::time_point deadline) {
  while (true) {
    if (auto round = runner_->await(std::min(deadline, process::after(glance_seconds)))) {
      return round;
    }
    const pid_t leader = runner_->tree()->id();
    const auto tasks = process::tasks_under(leader);
    // A worker that has just answered is idle, which says nothing about its round.
    if (!std::ranges::contains(tasks, 'R', &process::Task::state)) {
      if (auto round = runner_->await(Clock::now())) {
        return round;
      }
    }
    activity_.add(tasks, leader, sliced_.has_value());
    // Between vfork and exec a child shows its parent's memory, so a sum must last two glances.
    const auto peak = process::memory_of(tasks).peak_bytes;
    samples_.peak_bytes =
        std::max(samples_.peak_bytes, std::min(peak, std::exchange(previous_peak_, peak)));
    if (Clock::now() >= deadline) {
      return std::nullopt;
    }
  }
}

void Player::record(const suite::Round& round) {
  samples_.rounds.push_back(round);
  note_memory();
}

void Player::note_memory() {
  if (const auto* tree = runner_->tree()) {
    const auto memory = process::memory_of(process::tasks_under(tree->id()));
    samples_.private_bytes.push_back(memory.private_bytes);
    samples_.peak_bytes = std::max(samples_.peak_bytes, memory.peak_bytes);
  }
}

void Player::time_out() {
  throw suite::Failure(suite::timed_out("a round", conditions_), runner_->output());
}

}  // namespace rlbench::compare
