#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <rlbench/harness.hpp>
#include <string>
#include <utility>
#include <vector>

#include "lib/error/error.hpp"
#include "lib/files/descriptor.hpp"
#include "workloads/benchmarks/device_uploader.hpp"
#include "workloads/benchmarks/digest.hpp"
#include "workloads/benchmarks/rlhf_corpus.hpp"
#include "workloads/rlhf/cache.hpp"
#include "workloads/rlhf/loader.hpp"
#include "workloads/rlhf/training.hpp"
#include "workloads/threads/affinity.hpp"

namespace rlbench::benchmarks {
namespace {

constexpr int corpus_rows = 2000;
constexpr std::int64_t rows_per_batch = 16;

// Words in a prompt. Few keep a round of tokenising short; the loader's need only be quick to set
// up.
constexpr int tokenized_words = 4;
constexpr int loaded_words = 60;

rlhf::Tokenizer small_tokenizer() {
  Corpus corpus(0);
  std::vector<std::string> sentences(200);
  for (std::string& sentence : sentences) {
    sentence = corpus.sentence(12) + " TL;DR:";
  }
  return rlhf::Tokenizer::from_bytes(rlhf::train_model(sentences, {.vocabulary = 200}));
}

/// The rows, like their cache, are in a file that lives in memory and has no name. No disk adds its
/// noise, and a worker that is killed leaves nothing behind.
class Data {
 public:
  Data(std::uint64_t seed, int words) : file_(::memfd_create("rows", MFD_CLOEXEC)) {
    const std::string text = Corpus(seed).rows(corpus_rows, words);
    if (!file_ || ::write(file_.get(), text.data(), text.size()) != std::ssize(text)) {
      throw os_error("write the corpus to memory");
    }
  }

  [[nodiscard]] rlhf::Source source(rlhf::Kind kind) const {
    return {.file = fmt::format("/proc/self/fd/{}", file_.get()), .kind = kind, .threads = 1};
  }

 private:
  files::Descriptor file_;
};

/// Of each row's tokens, without the padding, and of its prompt's length.
std::uint64_t digest_of_prompts(const rlhf::Dataset& dataset) {
  std::uint64_t result = 0;
  for (std::int64_t row = 0; row < dataset.size(); ++row) {
    const Record one = dataset.gather(std::array{row});
    const auto ids = one.values<std::int64_t>("input_ids");
    result = digest(std::as_bytes(std::span(ids.begin(), std::ranges::find(ids, dataset.eos()))),
                    result);
    result = digest(one.bytes("prompt_rindex"), result);
  }
  return result;
}

const Benchmark tokenize_cache({.group = "rlhf", .name = "test_tokenize_cache"}, [](State& state) {
  const auto tokenizer = small_tokenizer();
  const Data data(state.seed(), tokenized_words);
  const auto source = data.source(rlhf::Kind::prompt);
  auto last = rlhf::load_dataset(source, tokenizer);
  state.set_items(corpus_rows, "rows");
  state.set_digest([&] { return digest_of_prompts(last); });
  state.measure([&] { last = rlhf::load_dataset(source, tokenizer); });
});

const Benchmark dataloader(
    {.group = "rlhf", .name = "test_dataloader", .params = {"prompt", "pairwise"}},
    [](State& state) {
      const auto kind = state.param() == "prompt" ? rlhf::Kind::prompt : rlhf::Kind::pairwise;
      const auto dataset =
          rlhf::load_dataset(Data(state.seed(), loaded_words).source(kind), small_tokenizer());

      // The loader's thread inherits the first pin, and so never spins on the caller's core.
      const auto cores = threads::allowed_cores();
      std::optional<threads::Pin> pin(std::in_place, cores.back());
      rlhf::Loader loader(dataset, {.batch_size = rows_per_batch,
                                    .infinite = false,
                                    .prefetch = state.local() ? 0 : 2,
                                    .threads = 1});
      pin.emplace(cores.front());

      DeviceUploader uploader(state);
      state.set_items(loader.batches_per_epoch() * rows_per_batch, "rows");
      state.set_digest([&] { return uploader.digest(); });
      state.measure([&] {
        // A finite loader prefetches nothing past its epoch, so a call pays for all its batches.
        loader.restart(state.seed());
        while (auto batch = loader.next()) {
          uploader.upload(*std::move(batch));
        }
      });
    });

}  // namespace
}  // namespace rlbench::benchmarks
