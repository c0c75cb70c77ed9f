#pragma once

// RLHF data. A JSON Lines file and a SentencePiece model go in. A `Dataset` of tokenised rows comes
// out, which a cache file keeps for later runs. A `Loader` serves its rows as shuffled batches.

#include "workloads/rlhf/dataset.hpp"
#include "workloads/rlhf/source.hpp"
#include "workloads/rlhf/tokenizer.hpp"

namespace rlbench::rlhf {

/// Maps the cache for this content, tokenizer and settings, after building it if it is missing or
/// damaged. Of several threads or programs that ask at once, one builds and the others wait.
[[nodiscard]] Dataset load_dataset(Source source, const Tokenizer& tokenizer);

}  // namespace rlbench::rlhf
