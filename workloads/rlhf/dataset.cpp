#include "workloads/rlhf/dataset.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "lib/error/error.hpp"

namespace rlbench::rlhf {
namespace {

Field int64_field(std::string key, Shape shape) {
  return {.key = std::move(key), .dtype = Dtype::int64, .shape = std::move(shape)};
}

std::int64_t* values_of(const Record& batch, std::string_view key, std::size_t size) {
  const auto values = batch.values<std::int64_t>(key);
  if (values.size() != size) {
    throw Error(fmt::format("'{}' holds {} values, not {}", key, values.size(), size),
                "make the record from the number of rows and the data set's fields");
  }
  return values.data();
}

}  // namespace

Dataset Dataset::open(const std::filesystem::path& file) {
  const files::Descriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!input) {
    const int cause = errno;
    throw os_error(fmt::format("read '{}'", file.string()), cause);
  }
  return Dataset(TokenFile(input, file), file, /*built=*/false);
}

Dataset::Dataset(TokenFile tokens, std::filesystem::path file, bool built)
    : tokens_(std::move(tokens)),
      file_(std::move(file)),
      built_(built),
      padding_(static_cast<std::size_t>(length()), eos()),
      ones_then_zeros_(2 * padding_.size()) {
  std::fill_n(ones_then_zeros_.begin(), length(), 1);
}

std::vector<Field> Dataset::fields() const {
  if (kind() == Kind::prompt) {
    return {int64_field("input_ids", {length()}), int64_field("attention_mask", {length()}),
            int64_field("labels", {length()}), int64_field("prompt_rindex", {})};
  }
  return {int64_field("chosen_data.input_ids", {length()}),
          int64_field("chosen_data.attention_mask", {length()}),
          int64_field("rejected_data.input_ids", {length()}),
          int64_field("rejected_data.attention_mask", {length()})};
}

Record Dataset::gather(std::span<const std::int64_t> rows) const {
  Record batch({std::ssize(rows)}, fields());
  gather(rows, batch);
  return batch;
}

void Dataset::gather(std::span<const std::int64_t> rows, const Record& batch) const {
  const std::size_t width = padding_.size();
  const auto matrix = [&](std::string_view key) {
    return values_of(batch, key, rows.size() * width);
  };
  const auto tokens = tokens_.tokens();
  if (kind() == Kind::prompt) {
    auto* const ids = matrix("input_ids");
    auto* const mask = matrix("attention_mask");
    auto* const labels = matrix("labels");
    auto* const rindex = values_of(batch, "prompt_rindex", rows.size());
    for (std::size_t row = 0, at = 0; row < rows.size(); ++row, at += width) {
      const Entry& found = entry(rows[row]);
      pad(tokens.subspan(found.start, found.first), ids + at, mask + at);
      std::copy_n(ids + at, width, labels + at);
      rindex[row] = std::int64_t{found.second} - 1;
    }
    return;
  }
  auto* const chosen_ids = matrix("chosen_data.input_ids");
  auto* const chosen_mask = matrix("chosen_data.attention_mask");
  auto* const rejected_ids = matrix("rejected_data.input_ids");
  auto* const rejected_mask = matrix("rejected_data.attention_mask");
  for (std::size_t row = 0, at = 0; row < rows.size(); ++row, at += width) {
    const Entry& found = entry(rows[row]);
    pad(tokens.subspan(found.start, found.first), chosen_ids + at, chosen_mask + at);
    pad(tokens.subspan(found.start + found.first, found.second), rejected_ids + at,
        rejected_mask + at);
  }
}

const Entry& Dataset::entry(std::int64_t row) const {
  if (row < 0 || row >= size()) {
    throw Error(fmt::format("the data set has no row {}", row),
                fmt::format("ask for one from 0 to {}", size() - 1));
  }
  return tokens_.entries()[static_cast<std::size_t>(row)];
}

void Dataset::pad(std::span<const Token> tokens, std::int64_t* ids, std::int64_t* mask) const {
  const std::size_t spare = padding_.size() - tokens.size();
  std::ranges::copy(tokens, ids);
  std::copy_n(padding_.data(), spare, ids + tokens.size());
  std::copy_n(ones_then_zeros_.data() + spare, padding_.size(), mask);
}

Record mask_label(const Record& batch, Token eos) {
  const auto ids = batch.values<std::int64_t>("input_ids");
  const auto rows = static_cast<std::size_t>(batch.frames());
  const auto* const rindex = values_of(batch, "prompt_rindex", rows);
  const Shape& shape = std::ranges::find(batch.fields(), "input_ids", &Field::key)->shape;

  Record result(batch.shape(),
                {int64_field("input_ids", shape), int64_field("attention_mask", shape),
                 int64_field("prompt_rindex", {})});
  std::copy_n(rindex, rows, values_of(result, "prompt_rindex", rows));
  auto* const new_ids = values_of(result, "input_ids", ids.size());
  auto* const mask = values_of(result, "attention_mask", ids.size());
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t width = ids.size() / rows;
    const std::size_t at = row * width;
    const auto kept =
        std::min(static_cast<std::size_t>(std::max<std::int64_t>(rindex[row], 0)), width);
    std::fill_n(std::copy_n(ids.data() + at, kept, new_ids + at), width - kept, eos);
    std::fill_n(std::fill_n(mask + at, kept, 1), width - kept, 0);
  }
  return result;
}

}  // namespace rlbench::rlhf
