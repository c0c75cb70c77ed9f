#include "workloads/envs/frames.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::envs {
namespace {

constexpr std::array flags{"done",      "terminated",      "truncated",
                           "next.done", "next.terminated", "next.truncated"};

Column column(const Record& record, std::string_view key) {
  const auto bytes = record.bytes(key);
  return {.start = bytes.data(),
          .frame_bytes = bytes.size() / static_cast<std::size_t>(record.frames())};
}

}  // namespace

Record make_transitions(const Spec& spec, const Shape& shape, std::span<const Field> extra,
                        NextObservations next) {
  std::vector<Field> fields = spec.observations;
  fields.push_back({.key = "action", .shape = {std::ssize(spec.actions)}});
  if (next == NextObservations::kept) {
    for (Field field : spec.observations) {
      field.key.insert(0, "next.");
      fields.push_back(std::move(field));
    }
  }
  fields.push_back({.key = "next.reward", .shape = {1}});
  for (const char* flag : flags) {
    fields.push_back({.key = flag, .dtype = Dtype::boolean, .shape = {1}});
  }
  fields.insert(fields.end(), extra.begin(), extra.end());

  Record record(shape, std::move(fields));
  for (const char* flag : flags) {
    std::ranges::fill(record.values<bool>(flag), false);
  }
  return record;
}

Frames::Frames(Record record, const Spec& spec, const Window& window)
    : record_(std::move(record)),
      spec_(&spec),
      window_(window),
      rewards_(record_.values<double>("next.reward")),
      done_(record_.values<bool>("next.done")),
      terminated_(record_.values<bool>("next.terminated")),
      truncated_(record_.values<bool>("next.truncated")) {
  if (window.envs == 0 || window.steps == 0 ||
      window.frame(window.envs - 1, window.steps - 1) >= rewards_.size()) {
    throw Error("the window is empty or reaches past the end of the record",
                "make the record with a frame for each environment and step");
  }
  actions_ = column(record_, "action");
  for (const Field& field : spec.observations) {
    observations_.push_back(column(record_, field.key));
    if (record_.contains("next." + spec.observations.front().key)) {
      next_observations_.push_back(column(record_, "next." + field.key));
    }
  }
}

}  // namespace rlbench::envs
