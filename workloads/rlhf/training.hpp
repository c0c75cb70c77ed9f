#pragma once

#include <string>
#include <vector>

namespace rlbench::rlhf {

struct TrainingSettings {
  int vocabulary = 8000;  ///< The most tokens; a small corpus may give fewer.
  bool eos = true;
  bool normalize = true;  ///< Whether to apply NFKC, whose table adds 230 KiB to the model.
};

/// Trains a unigram SentencePiece model, and returns what a .model file holds. Turns off
/// SentencePiece's logging, all but fatal errors, for the whole process.
[[nodiscard]] std::string train_model(const std::vector<std::string>& sentences,
                                      const TrainingSettings& settings = {});

}  // namespace rlbench::rlhf
