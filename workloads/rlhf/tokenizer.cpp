#include "workloads/rlhf/tokenizer.hpp"

#include <fmt/format.h>
#include <sentencepiece_processor.h>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"

namespace rlbench::rlhf {

Tokenizer Tokenizer::from_file(const std::filesystem::path& file, std::optional<Token> eos) {
  return Tokenizer(files::read(file), eos, fmt::format("'{}'", file.string()));
}

Tokenizer Tokenizer::from_bytes(std::string_view model, std::optional<Token> eos) {
  return Tokenizer(model, eos, "the tokenizer");
}

Tokenizer::Tokenizer(std::string_view model, std::optional<Token> eos, std::string_view name)
    : processor_(std::make_shared<sentencepiece::SentencePieceProcessor>()),
      digest_(digest_of(model)) {
  if (!processor_->LoadFromSerializedProto(model).ok()) {
    throw Error(fmt::format("{} is not a SentencePiece model", name),
                "use a whole .model file, not the .vocab or tokenizer.json beside it");
  }
  eos_ = eos.value_or(processor_->eos_id());
  if (!eos && eos_ < 0) {
    throw Error(fmt::format("{} has no EOS token to pad rows with", name),
                "pass the id of another of its tokens as `eos`");
  }
  if (const int size = processor_->GetPieceSize(); eos_ < 0 || eos_ >= size) {
    throw Error(fmt::format("{} has no token {}", name, eos_),
                fmt::format("pass an `eos` from 0 to {}", size - 1));
  }
}

void Tokenizer::encode(std::string_view text, std::vector<Token>& tokens) const {
  if (const auto status = processor_->Encode(text, &tokens); !status.ok()) {
    throw Error(fmt::format("SentencePiece cannot encode the text: {}", status.message()),
                "remove the text, or use another model");
  }
}

}  // namespace rlbench::rlhf
