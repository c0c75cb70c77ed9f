#pragma once

#include <string>
#include <vector>

namespace rlbench::rlhf {

struct TrainingSettings {
  int vocabulary = 8000;  ///< At most; a small corpus may give fewer tokens.
  bool eos = true;
  bool normalize = true;  ///< By NFKC, whose table adds 230 KiB to the model.
};

/// Trains a unigram SentencePiece model, and returns what a .model file holds. Turns off
/// SentencePiece's logging, all but fatal errors, for the whole process.
[[nodiscard]] std::string train_model(const std::vector<std::string>& sentences,
                                      const TrainingSettings& settings = {});

}  // namespace rlbench::rlhf
