#pragma once

#include <string>

#include "lib/formats/comparison_json.hpp"

namespace rlbench::report {

inline constexpr auto example_file = RLBENCH_TEST_DIR "/fixtures/formats/comparison-schema-1.json";

/// A comparison that uses every field.
inline model::Comparison example() { return formats::read_comparison(example_file); }

/// The example with `text` wherever a user's words can appear.
inline model::Comparison example_saying(const std::string& text) {
  auto comparison = example();
  comparison.label = {.base = text, .head = text};
  comparison.device = text;
  comparison.warnings = {text};
  for (auto& row : comparison.rows) {
    row.fullname = text;
    row.renamed_from = row.item_unit = row.reason = row.output = text;
  }
  return comparison;
}

}  // namespace rlbench::report
