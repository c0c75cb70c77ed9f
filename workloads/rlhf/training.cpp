#include "workloads/rlhf/training.hpp"

#include <fmt/format.h>
#include <sentencepiece_trainer.h>

#include <unordered_map>

#include "lib/error/error.hpp"

namespace rlbench::rlhf {

std::string train_model(const std::vector<std::string>& sentences,
                        const TrainingSettings& settings) {
  constexpr int fatal = 3;
  sentencepiece::SetMinLogLevel(fatal);
  const std::unordered_map<std::string, std::string> options = {
      {"vocab_size", std::to_string(settings.vocabulary)},
      {"hard_vocab_limit", "false"},
      {"eos_id", settings.eos ? "2" : "-1"},
      {"normalization_rule_name", settings.normalize ? "nmt_nfkc" : "identity"},
      {"num_threads", "1"},  // The model depends on their number.
  };
  std::string model;
  const auto status = sentencepiece::SentencePieceTrainer::Train(options, sentences, &model);
  if (!status.ok()) {
    throw Error(fmt::format("cannot train a SentencePiece model: {}", status.message()),
                "give it some text, and a vocabulary larger than the text's alphabet");
  }
  return model;
}

}  // namespace rlbench::rlhf
