#include "workloads/rlhf/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/threads/affinity.hpp"

namespace rlbench::rlhf {
namespace {

// More would be a slip, and could take all the memory there is.
constexpr std::int64_t max_prefetch = 4096;

// `wakeup_` holds the number of batches queued, modulo this; and then this itself, to stop.
constexpr std::uint32_t stop_value = 1U << 30U;

LoaderSettings checked(LoaderSettings settings, const Dataset& dataset) {
  if (settings.batch_size < 1 || settings.batch_size > dataset.size()) {
    throw Error(fmt::format("cannot make batches of {} from a data set of {} rows",
                            settings.batch_size, dataset.size()),
                fmt::format("choose a `batch_size` from 1 to {}", dataset.size()));
  }
  if (settings.prefetch < 0 || settings.prefetch > max_prefetch) {
    throw Error(fmt::format("cannot prefetch {} batches", settings.prefetch),
                fmt::format("choose a `prefetch` from 0 to {}", max_prefetch));
  }
  if (settings.threads && *settings.threads < 1) {
    throw Error(fmt::format("cannot prefetch on {} threads", *settings.threads),
                "give at least 1; for none, set `prefetch` to 0");
  }
  return settings;
}

}  // namespace

Loader::Loader(Dataset dataset, LoaderSettings settings)
    : dataset_(std::move(dataset)),
      settings_(checked(std::move(settings), dataset_)),
      slots_(static_cast<std::size_t>(settings_.prefetch) + 1),
      fields_(dataset_.fields()),
      order_(static_cast<std::size_t>(dataset_.size())) {
  restart(settings_.seed);
  const auto spare_cores = std::max<std::int64_t>(std::ssize(threads::allowed_cores()) - 1, 1);
  try {
    while (std::ssize(threads_) <
           std::min(settings_.threads.value_or(spare_cores), settings_.prefetch)) {
      threads_.emplace_back([this] { serve(); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

Loader::~Loader() { stop(); }

std::optional<Record> Loader::next() {
  if (delivered_ == end_) {
    end_ += batches_per_epoch();
    return std::nullopt;
  }
  queue_ahead(settings_.prefetch + 1);
  Slot& oldest = await_oldest();
  Record batch = std::exchange(oldest.batch, {});
  if (oldest.failure) {
    std::rethrow_exception(std::exchange(oldest.failure, nullptr));
  }
  return batch;
}

void Loader::restart(std::uint64_t seed) {
  const std::int64_t queued = queued_;
  const std::int64_t begun = claimed_.exchange(queued);
  while (delivered_ < begun) {
    await_oldest().failure = nullptr;
  }
  delivered_ = queued;

  random_ = envs::Random(seed);
  std::ranges::iota(order_, 0);
  drawn_ = batches_per_epoch();
  end_ = settings_.infinite ? std::numeric_limits<std::int64_t>::max()
                            : delivered_ + batches_per_epoch();
  queue_ahead(settings_.prefetch);
}

Loader::Slot& Loader::slot(std::int64_t batch) {
  return slots_[static_cast<std::size_t>(batch) % slots_.size()];
}

void Loader::queue_ahead(std::int64_t batches) {
  for (std::int64_t batch = queued_; batch < std::min(delivered_ + batches, end_); ++batch) {
    if (drawn_ == batches_per_epoch()) {
      shuffle();
      drawn_ = 0;
    }
    // Allocated by the thread that will free it, so that the two never contend for malloc's lock.
    slot(batch).batch = Record({settings_.batch_size}, fields_);
    const auto first = order_.begin() + (drawn_ * settings_.batch_size);
    slot(batch).rows.assign(first, first + settings_.batch_size);
    ++drawn_;
    queued_ = batch + 1;
    wakeup_.set(static_cast<std::uint32_t>((batch + 1) % stop_value));
  }
}

// Unlike std::shuffle, gives the same order under every standard library.
void Loader::shuffle() {
  for (std::size_t left = order_.size(); left > 1; --left) {
    std::swap(order_[left - 1], order_[random_.bits() % left]);
  }
}

// A batch takes less time than waking a thread, so the caller works rather than waits.
Loader::Slot& Loader::await_oldest() {
  Slot& oldest = slot(delivered_++);
  while (!oldest.done.replace(1, 0)) {
    if (!prepare_one()) {
      oldest.done.wait_while(0);
    }
  }
  return oldest;
}

bool Loader::prepare_one() {
  std::int64_t batch = claimed_;
  do {
    if (batch >= queued_) {
      return false;
    }
  } while (!claimed_.compare_exchange_weak(batch, batch + 1));

  Slot& claimed = slot(batch);
  try {
    dataset_.gather(claimed.rows, claimed.batch);
    if (settings_.transform) {
      claimed.batch = settings_.transform(claimed.batch);
    }
  } catch (...) {
    claimed.failure = std::current_exception();
  }
  claimed.done.set(1);
  return true;
}

void Loader::serve() {
  for (std::uint32_t seen = 0; !stopping_;) {
    if (!prepare_one()) {
      seen = wakeup_.wait_while(seen);
    }
  }
}

void Loader::stop() {
  stopping_ = true;
  wakeup_.set(stop_value);
  threads_.clear();
}

}  // namespace rlbench::rlhf
