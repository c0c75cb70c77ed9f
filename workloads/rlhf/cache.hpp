#pragma once

#include "workloads/rlhf/dataset.hpp"
#include "workloads/rlhf/source.hpp"
#include "workloads/rlhf/tokenizer.hpp"

namespace rlbench::rlhf {

/// Maps the cache for this content, tokenizer and settings, after building it if it is missing or
/// damaged. Of several threads or programs that ask at once, one builds and the others wait.
[[nodiscard]] Dataset load_dataset(Source source, const Tokenizer& tokenizer);

}  // namespace rlbench::rlhf
