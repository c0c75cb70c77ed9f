#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "workloads/rlhf/digest.hpp"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace rlbench::rlhf {

using Token = std::int32_t;

/// A SentencePiece model. Copies share it, and any number of threads may encode at once.
class Tokenizer {
 public:
  /// Loads a .model file. Rows are padded with the model's EOS, or with `eos`, which a model
  /// without one needs.
  [[nodiscard]] static Tokenizer from_file(const std::filesystem::path& file,
                                           std::optional<Token> eos = {});

  /// Loads a model from the content of a .model file.
  [[nodiscard]] static Tokenizer from_bytes(std::string_view model, std::optional<Token> eos = {});

  [[nodiscard]] Token eos() const { return eos_; }
  [[nodiscard]] const Digest& digest() const { return digest_; }

  /// Replaces `tokens` with those of `text`. Adds neither BOS nor EOS.
  void encode(std::string_view text, std::vector<Token>& tokens) const;

 private:
  Tokenizer(std::string_view model, std::optional<Token> eos, std::string_view name);

  std::shared_ptr<sentencepiece::SentencePieceProcessor> processor_;
  Token eos_ = 0;
  Digest digest_;
};

}  // namespace rlbench::rlhf
