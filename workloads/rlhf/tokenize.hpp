#pragma once

#include "workloads/rlhf/source.hpp"
#include "workloads/rlhf/text_file.hpp"
#include "workloads/rlhf/token_file.hpp"
#include "workloads/rlhf/tokenizer.hpp"

namespace rlbench::rlhf {

/// Filters and encodes the rows of `text`, in order. `source.fields` must be filled in.
/// Throws if no row is left.
[[nodiscard]] Counts tokenize(TextFile& text, const Source& source, const Tokenizer& tokenizer,
                              TokenWriter& writer);

}  // namespace rlbench::rlhf
