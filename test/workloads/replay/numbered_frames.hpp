#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "workloads/record/record.hpp"

namespace rlbench::replay {

using Numbers = std::vector<std::int64_t>;

/// Frames whose field "n" counts up from `first`. The other `fields` start uninitialised.
inline Record numbered(Shape shape, std::int64_t first = 0, std::vector<Field> fields = {}) {
  fields.push_back({.key = "n", .dtype = Dtype::int64});
  Record record(std::move(shape), std::move(fields));
  std::ranges::iota(record.values<std::int64_t>("n"), first);
  return record;
}

template <typename Value = std::int64_t>
std::vector<Value> column(const Record& record, std::string_view key = "n") {
  const auto values = record.values<Value>(key);
  return {values.begin(), values.end()};
}

template <typename Value>
void assign(const Record& record, std::string_view key, std::initializer_list<Value> values) {
  std::ranges::copy(values, record.values<Value>(key).begin());
}

inline void assign_flags(const Record& record, std::string_view key, std::string_view digits) {
  std::ranges::transform(digits, record.values<bool>(key).begin(),
                         [](char digit) { return digit == '1'; });
}

}  // namespace rlbench::replay
