#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "test/workloads/rlhf/sandbox.hpp"
#include "workloads/rlhf/training.hpp"

namespace rlbench::rlhf {
namespace {

using Catch::Matchers::ContainsSubstring;

Values encoded(std::string_view text) {
  std::vector<Token> tokens;
  tokenizer().encode(text, tokens);
  return {tokens.begin(), tokens.end()};
}

Values resized(Values tokens, std::size_t length, std::int64_t padding) {
  tokens.resize(length, padding);
  return tokens;
}

Values ids(std::string_view text, std::size_t length) {
  return resized(encoded(text), length, tokenizer().eos());
}

Values mask(std::string_view text, std::size_t length) {
  return resized(Values(encoded(text).size(), 1), length, 0);
}

std::string pair(std::string_view chosen, std::string_view rejected) {
  return fmt::format(R"({{"prompt": "the dog", "chosen": "{}", "rejected": "{}"}})", chosen,
                     rejected) +
         "\n";
}

}  // namespace

TEST_CASE("a prompt row is prompt and label encoded as one text, and padded with EOS") {
  // The label completes the prompt's last word, so encoding them apart would give other tokens.
  const Sandbox sandbox(R"({"prompt": "the dog sat on th", "label": "e mat"})");
  const Record batch = all_rows(load_dataset(sandbox.source(), tokenizer()));
  CHECK(batch.shape() == Shape{1});
  CHECK(values(batch, "input_ids") == ids("the dog sat on the mat", 64));
  CHECK(values(batch, "labels") == ids("the dog sat on the mat", 64));
  CHECK(values(batch, "attention_mask") == mask("the dog sat on the mat", 64));
  CHECK(values(batch, "prompt_rindex") == Values{std::ssize(encoded("the dog sat on th")) - 1});
}

TEST_CASE("a prompt row that would not end in EOS is dropped") {
  const Sandbox sandbox(numbered_rows(5));
  const auto exact = std::ssize(encoded("the the the cat"));
  const Dataset dataset = load_dataset(sandbox.source(Kind::prompt, exact), tokenizer());
  CHECK(dataset.size() == 2);
  CHECK(dataset.counts() == Counts{.read = 5, .too_long = 3});
  CHECK(values(all_rows(dataset), "input_ids").back() == tokenizer().eos());
}

TEST_CASE("mask_label hides all from the prompt's last token on") {
  const Sandbox sandbox(R"({"prompt": "the dog sat", "label": " on the mat"})"
                        "\n"
                        R"({"prompt": "", "label": "a cat"})");
  const Record batch = all_rows(load_dataset(sandbox.source(), tokenizer()));
  const Record masked = mask_label(batch, 7);

  Values kept = encoded("the dog sat");
  kept.pop_back();
  CHECK(values(masked, "input_ids") == resized(kept, 128, 7));
  CHECK(values(masked, "attention_mask") == resized(Values(kept.size(), 1), 128, 0));
  CHECK(values(masked, "prompt_rindex") == Values{std::ssize(kept), -1});
  CHECK(values(batch, "input_ids") == values(batch, "labels"));
}

TEST_CASE("each side of a pair is the prompt, a newline and its summary, cut to the length") {
  const std::string longer = "the cat sat on the mat and the dog sat on the cat";
  const Sandbox sandbox(pair("a a a a a", longer));
  const std::size_t length = encoded("the dog\n" + longer).size() - 1;
  const Dataset dataset =
      load_dataset(sandbox.source(Kind::pairwise, static_cast<std::int64_t>(length)), tokenizer());
  const Record batch = all_rows(dataset);
  CHECK(values(batch, "chosen_data.input_ids") == ids("the dog\na a a a a", length));
  CHECK(values(batch, "chosen_data.attention_mask") == mask("the dog\na a a a a", length));
  CHECK(values(batch, "rejected_data.input_ids") == ids("the dog\n" + longer, length));
  CHECK(values(batch, "rejected_data.attention_mask") == Values(length, 1));
  CHECK(dataset.counts() == Counts{.read = 1, .truncated = 1});
  CHECK_THROWS_WITH(mask_label(batch, 0), ContainsSubstring("no 'input_ids'"));
}

TEST_CASE("pairs are dropped for identical summaries, or one of under five words") {
  const Sandbox sandbox(pair("a b c d e", "a b c d e") + pair("  a  b  c  d  ", "a b c d e") +
                        pair("a b c d e", "a b c d") + pair("a b c d e", "a b c d\\u200be") +
                        pair(R"(a\tb\nc\u00a0d\u3000e)", "a b c d e"));
  const Dataset dataset = load_dataset(sandbox.source(Kind::pairwise), tokenizer());
  CHECK(dataset.counts() == Counts{.read = 5, .identical = 1, .too_short = 3});
  CHECK(values(all_rows(dataset), "chosen_data.input_ids") ==
        ids("the dog\na\tb\nc\u00a0d\u3000e", 64));
}

TEST_CASE("rows keep their order through many blocks, on any number of threads") {
  std::string content;
  Values expected;
  for (int row = 0; row < 1000; ++row) {
    auto spelt = fmt::format("{:b}", row);
    std::ranges::replace(spelt, '0', 'a');
    std::ranges::replace(spelt, '1', 't');
    content += fmt::format(R"({{"prompt": "{}", "label": " cat"}})", spelt) + "\n";
    expected.append_range(ids(spelt + " cat", 20));
  }
  const Sandbox sandbox(content);
  for (const int threads : {1, 2, 64}) {
    const Source source{.file = sandbox.data(), .length = 20, .threads = threads};
    CHECK(values(all_rows(load_dataset(source, tokenizer())), "input_ids") == expected);
  }
}

TEST_CASE("fields can have other names, and rows past max_rows are not read") {
  const Sandbox sandbox(R"({"q": "the dog", "a": " sat"})"
                        "\nnot JSON");
  Source source = sandbox.source();
  source.fields = {"q", "a"};
  source.max_rows = 1;
  CHECK(values(all_rows(load_dataset(source, tokenizer())), "labels") == ids("the dog sat", 64));
}

TEST_CASE("a data set with no row left says why") {
  const auto why = [](std::string_view content, Kind kind) {
    return error_of([&] { return load_dataset(Sandbox(content).source(kind, 2), tokenizer()); });
  };
  CHECK_THAT(why("\n\n", Kind::prompt), ContainsSubstring("has no rows"));
  CHECK_THAT(why(numbered_rows(2), Kind::prompt), ContainsSubstring("has 2 tokens or more"));
  CHECK_THAT(why(pair("a", "a") + pair("a", "b") + pair("b", "a"), Kind::pairwise),
             ContainsSubstring("1 for identical summaries and 2 for"));
}

TEST_CASE("impossible settings, rows and records are refused") {
  const Sandbox sandbox(numbered_rows(2));
  const auto refusal = [&](Source source) {
    source.file = sandbox.data();
    return error_of([&] { return load_dataset(source, tokenizer()); });
  };
  CHECK_THAT(refusal({.length = 0}), ContainsSubstring("length of 0"));
  CHECK_THAT(refusal({.length = max_length + 1}), ContainsSubstring("length of 16777217"));
  CHECK_THAT(refusal({.fields = {"prompt"}}), ContainsSubstring("2 fields, not 1"));
  CHECK_THAT(refusal({.max_rows = 0}), ContainsSubstring("`max_rows` cannot be 0"));
  CHECK_THAT(refusal({.threads = -1}), ContainsSubstring("`threads` cannot be -1"));
  CHECK_THAT(refusal({.cache = sandbox.data()}), ContainsSubstring("create the folder"));

  const Dataset dataset = load_dataset(sandbox.source(), tokenizer());
  CHECK_THROWS_WITH(dataset.gather(Values{2}), ContainsSubstring("no row 2"));
  CHECK_THROWS_WITH(dataset.gather(Values{-1}), ContainsSubstring("no row -1"));
  CHECK_THROWS_WITH(dataset.gather(Values{0, 1}, Record({1}, dataset.fields())),
                    ContainsSubstring("holds 64 values, not 128"));
}

TEST_CASE("a model without an EOS is refused until another token is named") {
  const std::string model = train_model({"the cat sat", "the dog sat on a mat"},
                                        {.vocabulary = 30, .eos = false, .normalize = false});
  CHECK_THROWS_WITH(Tokenizer::from_bytes(model), ContainsSubstring("no EOS"));
  CHECK_THROWS_WITH(Tokenizer::from_bytes(model, 30), ContainsSubstring("no token 30"));
  CHECK_THROWS_WITH(Tokenizer::from_bytes(model, -1), ContainsSubstring("no token -1"));
  const Sandbox sandbox(numbered_rows(1));
  const Dataset dataset = load_dataset(sandbox.source(), Tokenizer::from_bytes(model, 1));
  CHECK(values(all_rows(dataset), "input_ids").back() == 1);
}

TEST_CASE("what is not a model is refused by name") {
  const std::string model = files::read(fixture / "tokenizer.model");
  for (const std::string& content : {std::string(), std::string("{}"), model.substr(0, 101)}) {
    const Sandbox sandbox(content);
    CHECK_THROWS_WITH(Tokenizer::from_file(sandbox.data()),
                      ContainsSubstring("rows.jsonl' is not a SentencePiece model"));
  }
  CHECK_THROWS_WITH(train_model({}), ContainsSubstring("cannot train"));
}

}  // namespace rlbench::rlhf
