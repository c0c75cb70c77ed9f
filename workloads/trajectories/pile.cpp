#include "workloads/trajectories/pile.hpp"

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
double growth_for(double share) {
  double growth = std::min(spare_room / share, std::numeric_limits<double>::max());
  while (growth > most_growth) {
    growth /= stride;
  }
  return growth;
}

void write_at(std::int64_t first, const Record& frames, const Record& room) {
  for (const Field& field : frames.fields()) {
    const auto to = room.bytes(field.key);
    const std::int64_t frame_bytes = std::ssize(to) / room.frames();
    std::ranges::copy(frames.bytes(field.key), to.begin() + (first * frame_bytes));
  }
}

}  // namespace

void Pile::append(const Record& frames, double share) {
  const std::int64_t needed = used_ + frames.frames();
  if (used_ == 0) {
    room_ = frames;
  } else if (needed > used_) {
    if (needed > room_.frames()) {
      Record larger({static_cast<std::int64_t>(growth_for(share) * static_cast<double>(needed))},
                    {std::from_range, frames.fields()});
      write_at(0, contents(), larger);
      room_ = std::move(larger);
    }
    write_at(used_, frames, room_);
  }
  used_ = needed;
}

Record Pile::contents() const {
  if (used_ == room_.frames()) {
    return room_;
  }
  const auto owner = std::make_shared<Record>(room_);
  return {
      {used_}, {std::from_range, room_.fields()}, [&](const Field& field, std::size_t /*size*/) {
        return std::shared_ptr<std::byte>(owner, owner->bytes(field.key).data());
      }};
}

}  // namespace rlbench::trajectories
