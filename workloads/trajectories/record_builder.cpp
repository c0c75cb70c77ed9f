#include "workloads/trajectories/record_builder.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace rlbench::trajectories {
namespace {

// Room that is never written costs no memory, but an early guess at the whole can be far off.
constexpr double spare_room = 1.25;
constexpr double most_growth = 64;
constexpr double stride = 16;

/// Stops whole strides short of the guess, so that the last move copies a small part of the whole.
double growth_for(double fraction) {
  double growth = std::min(spare_room / fraction, std::numeric_limits<double>::max());
  while (growth > most_growth) {
    growth /= stride;
  }
  return growth;
}

void write_at(std::int64_t first, const Record& frames, const Record& storage) {
  for (const Field& field : frames.fields()) {
    const auto to = storage.bytes(field.key);
    const std::int64_t frame_bytes = std::ssize(to) / storage.frames();
    std::ranges::copy(frames.bytes(field.key), to.begin() + (first * frame_bytes));
  }
}

}  // namespace

void RecordBuilder::append(const Record& frames, double fraction) {
  const std::int64_t needed = used_ + frames.frames();
  if (used_ == 0) {
    storage_ = frames;
  } else if (needed > used_) {
    if (needed > storage_.frames()) {
      Record larger({static_cast<std::int64_t>(growth_for(fraction) * static_cast<double>(needed))},
                    {std::from_range, frames.fields()});
      write_at(0, contents(), larger);
      storage_ = std::move(larger);
    }
    write_at(used_, frames, storage_);
  }
  used_ = needed;
}

Record RecordBuilder::contents() const {
  if (used_ == storage_.frames()) {
    return storage_;
  }
  const auto owner = std::make_shared<Record>(storage_);
  return {
      {used_}, {std::from_range, storage_.fields()}, [&](const Field& field, std::size_t /*size*/) {
        return std::shared_ptr<std::byte>(owner, owner->bytes(field.key).data());
      }};
}

}  // namespace rlbench::trajectories
