#include "workloads/rlhf/cache.hpp"

#include <fmt/ranges.h>
#include <sys/mman.h>

#include <optional>
#include <utility>

#include "lib/error/error.hpp"
#include "workloads/rlhf/locked_temp_file.hpp"
#include "workloads/rlhf/text_file.hpp"
#include "workloads/rlhf/tokenize.hpp"

namespace rlbench::rlhf {
namespace {

namespace fs = std::filesystem;

void fill_in_and_check(Source& source) {
  std::vector<std::string> usual = {"prompt", "label"};
  if (source.kind == Kind::pairwise) {
    usual = {"prompt", "chosen", "rejected"};
  }
  if (source.fields.empty()) {
    source.fields = usual;
  }
  if (source.fields.size() != usual.size()) {
    throw Error(fmt::format("this kind of data set has {} fields, not {}", usual.size(),
                            source.fields.size()),
                fmt::format("give a name for each of {}", usual));
  }
  if (source.length < 1 || source.length > max_length) {
    throw Error(fmt::format("rows cannot have a length of {}", source.length),
                fmt::format("choose one from 1 to {}", max_length));
  }
  for (const auto& [name, value] :
       {std::pair("max_rows", source.max_rows), std::pair("threads", source.threads)}) {
    if (value && *value < 1) {
      throw Error(fmt::format("`{}` cannot be {}", name, *value),
                  "give at least 1, or leave it out");
    }
  }
}

std::string hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

/// Covers all that decides the file's content. If this changes, every user's cache is built again.
Digest key_of(const Digest& data, const Source& source, const Tokenizer& tokenizer) {
  std::string text = fmt::format(
      "{} {} {} {} {} {} {}", format_version, hex(data), hex(tokenizer.digest()), tokenizer.eos(),
      std::to_underlying(source.kind), source.length, source.max_rows.value_or(0));
  for (const std::string& field : source.fields) {
    text += fmt::format(" {}:{}", field.size(), field);
  }
  return digest_of(text);
}

std::optional<Dataset> try_open(const fs::path& file, const Digest& key) {
  try {
    auto dataset = Dataset::open(file);
    return dataset.key() == key ? std::optional(std::move(dataset)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Dataset load_dataset(Source source, const Tokenizer& tokenizer) {
  fill_in_and_check(source);
  TextFile text(source.file);
  const Digest data = text.digest();
  const Digest key = key_of(data, source, tokenizer);

  const auto build = [&](const files::Descriptor& output, const fs::path& name) {
    TokenWriter writer(output, name);
    const Counts counts = tokenize(text, source, tokenizer, writer);
    if (text.digest() != data) {
      throw Error(fmt::format("'{}' changed while it was being read", source.file.string()),
                  "run again when nothing is writing to it");
    }
    writer.finish({.key = key,
                   .kind = source.kind,
                   .eos = tokenizer.eos(),
                   .length = source.length,
                   .counts = counts});
    return TokenFile(output, name);
  };

  if (source.cache.empty()) {
    const files::Descriptor memory(::memfd_create("tokens", MFD_CLOEXEC));
    if (!memory) {
      throw os_error("create a file in memory");
    }
    return Dataset(build(memory, "the tokens in memory"), {}, /*built=*/true);
  }

  const fs::path file = source.cache / (hex(key) + ".tokens");
  if (auto found = try_open(file, key)) {
    return *std::move(found);
  }
  LockedTempFile temp(file);
  if (auto built_meanwhile = try_open(file, key)) {
    return *std::move(built_meanwhile);
  }
  Dataset dataset(build(temp.file(), file), file, /*built=*/true);
  temp.publish();
  return dataset;
}

}  // namespace rlbench::rlhf
