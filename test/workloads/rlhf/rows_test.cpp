#include "workloads/rlhf/rows.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>
#include <sys/stat.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "test/workloads/rlhf/sandbox.hpp"

namespace rlbench::rlhf {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using Lines = std::vector<std::pair<std::int64_t, std::string>>;

/// The line and the "prompt" of each row.
Lines prompts_in(const std::filesystem::path& path) {
  TextFile file(path);
  const std::vector<std::string> fields = {"prompt"};
  Lines found;
  for (Row row; read_row(file, fields, row);) {
    found.emplace_back(row.line, row.texts.at(0));
  }
  return found;
}

Lines prompts(std::string_view content) { return prompts_in(Sandbox(content).data()); }

std::string refusal(std::string_view content) {
  return error_of([&] { return prompts(content); });
}

std::string utf16(std::u16string_view text, bool big_endian = false) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit / 256 : unit % 256);
    bytes += static_cast<char>(big_endian ? unit % 256 : unit / 256);
  }
  return bytes;
}

std::string utf32(std::u32string_view text, bool big_endian = false) {
  std::string bytes;
  for (const char32_t unit : text) {
    for (unsigned byte = 0; byte < 4; ++byte) {
      bytes += static_cast<char>(unit >> (8 * (big_endian ? 3 - byte : byte)));
    }
  }
  return bytes;
}

std::u32string code_points(std::u16string_view text) {
  return std::filesystem::path(text).u32string();
}

std::string in_utf8(std::u16string_view text) { return std::filesystem::path(text).string(); }

struct Spelling {
  std::u16string_view text;
  std::u16string_view json;
};

constexpr auto spellings = std::to_array<Spelling>({
    {.text = u"word ", .json = u"word "},
    {.text = u"\r\n", .json = u"\\r\\n"},
    {.text = u"\"\\/", .json = u"\\\"\\\\\\/"},
    {.text = {u"\0", 1}, .json = u"\\u0000"},
    {.text = u"é", .json = u"é"},
    {.text = u"é", .json = u"\\u00E9"},
    {.text = u"😀", .json = u"😀"},
    {.text = u"😀", .json = u"\\ud83d\\ude00"},
    // In UTF-16, the first two hold the bytes of LF and CR. Some readers end a line at the third.
    {.text = u"\u0A0D\u0D0A\u2028", .json = u"\u0A0D\u0D0A\u2028"},
});

/// Returns the text of its prompt.
std::u16string append_any_row(std::u16string& content) {
  std::u16string text;
  content += uR"({"meta": {"prompt": [1, {}]}, "prompt": ")";
  for (int parts = *rc::gen::inRange(0, 6); parts > 0; --parts) {
    const auto& part = spellings.at(*rc::gen::inRange<std::size_t>(0, spellings.size()));
    // Some rows are longer than the reader's buffer.
    for (int copies = *rc::gen::inRange(0, 60) == 50 ? 20'000 : 1; copies > 0; --copies) {
      text += part.text;
      content += part.json;
    }
  }
  content += u"\"}";
  return text;
}

}  // namespace

TEST_CASE("rows come back with their lines, however the file was saved") {
  const bool holds = rc::check([] {
    const std::u16string ending =
        std::array{u"\r\n", u"\n", u"\r"}.at(*rc::gen::element(0U, 1U, 2U));
    std::u16string content = *rc::gen::arbitrary<bool>() ? u"\uFEFF" : u"";
    Lines expected;
    const int lines = *rc::gen::inRange(0, 30);
    for (int line = 1; line <= lines; ++line) {
      if (*rc::gen::inRange(0, 5) == 4) {
        content += *rc::gen::arbitrary<bool>() ? u" \t" : u"";
      } else {
        const std::u16string text = append_any_row(content);
        expected.emplace_back(line, in_utf8(text));
      }
      content += line < lines || *rc::gen::arbitrary<bool>() ? ending : u"";
    }
    RC_ASSERT(prompts(in_utf8(content)) == expected);
    RC_ASSERT(prompts(utf16(content, *rc::gen::arbitrary<bool>())) == expected);
    RC_ASSERT(prompts(utf32(code_points(content), *rc::gen::arbitrary<bool>())) == expected);
  });
  CHECK(holds);
}

TEST_CASE("a line ending or a character may straddle two reads") {
  for (std::size_t spaces = 65'515; spaces < 65'540; ++spaces) {
    const std::u16string content =
        std::u16string(spaces, u' ') + u"{\"prompt\":\"😀\"}\r\n{\"prompt\":\"b\"}";
    const Lines expected = {{1, "😀"}, {2, "b"}};
    CHECK(prompts(in_utf8(content)) == expected);
    CHECK(prompts(utf16(content)) == expected);
    CHECK(prompts(utf32(code_points(content))) == expected);
  }
}

TEST_CASE("a file of one character or none has no rows, in any encoding") {
  const bool big_endian = GENERATE(false, true);
  for (const std::u16string_view content : {u"", u"\uFEFF", u"\n", u" "}) {
    CHECK(prompts(in_utf8(content)).empty());
    CHECK(prompts(utf16(content, big_endian)).empty());
    CHECK(prompts(utf32(code_points(content), big_endian)).empty());
  }
}

TEST_CASE("a zero character does not end the file") {
  using namespace std::string_view_literals;
  constexpr auto content = u"{\"prompt\":\"a\"}\n\0\n"sv;
  const auto expected = ContainsSubstring(":2: expected '{' at column 1");
  CHECK_THAT(refusal(in_utf8(content)), expected);
  CHECK_THAT(refusal(utf16(content)), expected);
}

TEST_CASE("the rows are those of the file as it was hashed, not as it was opened") {
  const Sandbox sandbox("old");
  TextFile file(sandbox.data());
  overwrite(sandbox.data(), "new");
  CHECK(file.digest() == digest_of("new"));
  CHECK(file.next_line() == "new");
}

TEST_CASE("a row with changed bytes is read as another parser reads it, or refused by line") {
  const bool holds = rc::check([] {
    for (int trial = 0; trial < 10; ++trial) {
      std::string row = R"({"id": [1.5, true], "prompt": "é😀 \u00e9\ud83d\ude00\n \"quoted\""})";
      const auto any = [](std::size_t end) {
        return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, end));
      };
      for (std::size_t changes = 1 + any(2); changes > 0; --changes) {
        const auto byte = static_cast<char>(14 + any(242));
        row.replace(any(row.size()), any(3), any(2), byte);
      }
      const auto other = nlohmann::json::parse(row, nullptr, /*allow_exceptions=*/false);
      if (other.contains("prompt") && other["prompt"].is_string()) {
        RC_ASSERT(prompts("\n" + row) == (Lines{{2, other["prompt"].get<std::string>()}}));
      } else {
        RC_ASSERT(refusal("\n" + row).contains("rows.jsonl:2: "));
      }
    }
  });
  CHECK(holds);
}

TEST_CASE("what Python and cat leave in a file is accepted") {
  CHECK(prompts(R"({"score": NaN, "low": -Infinity, "big": 1e999, "prompt": "a"})") ==
        Lines{{1, "a"}});
  CHECK(prompts(R"({"prompt": "old", "prompt": "new"})") == Lines{{1, "new"}});
  CHECK(prompts("\uFEFF{\"prompt\":\"a\"}\n\uFEFF{\"prompt\":\"b\"}\n") ==
        Lines{{1, "a"}, {2, "b"}});
}

TEST_CASE("deep nesting is passed over up to a limit, and never overflows the stack") {
  const auto nested = [](std::size_t depth) {
    return R"({"x": )" + std::string(depth, '[') + std::string(depth, ']') + R"(, "prompt": "a"})";
  };
  CHECK(prompts(nested(999)) == Lines{{1, "a"}});
  CHECK_THAT(refusal(nested(1'000'000)), ContainsSubstring(":1: the row is nested over 1000"));
}

TEST_CASE("a bad row's error gives its file, its line and the cause") {
  const auto [row, cause] = GENERATE(table<std::string, std::string>({
      {R"({"promt": "a"})", "the row has no \"prompt\"; did you mean 'promt'?"},
      {R"({"text": "a"})", R"(the row has no "prompt"; add it, or name others in `fields`)"},
      {R"({"prompt": null})", "\"prompt\" is null, not a string"},
      {R"({"prompt": 3})", "\"prompt\" is a number"},
      {R"({"prompt": [{"role": "user"}]})", "\"prompt\" is an array"},
      {R"({"prompt": "cut sho)", "the line ends in the middle of the row"},
      {"{", "the line ends in the middle of the row"},
      {R"({"prompt": "é"},)", "more text follows the row at column 16"},
      {"{'prompt': 'a'}", "invalid JSON at column 2"},
      {"{\"prompt\": \"é caf\xE9\"}", "invalid UTF-8 at column 18"},
      {R"({"prompt": "\ud83d cut"})", "half of a \\u surrogate pair"},
      {R"({"prompt": "\ude00"})", "half of a \\u surrogate pair"},
      {R"([{"prompt": "a"}])", "the row is an array"},
      {"prompt,label", "expected '{' at column 1"},
  }));
  const Sandbox sandbox("{\"prompt\": \"a\"}\r\n\r\n" + row + "\r\n");
  CHECK_THAT(error_of([&] { return prompts_in(sandbox.data()); }),
             StartsWith(fmt::format("{}:3: {}", sandbox.data().string(), cause)));
}

TEST_CASE("broken UTF-16 is refused by line") {
  const std::u16string start = u"\uFEFF{\"prompt\":\"a\"}\n{\"prompt\":\"";
  const auto expected = ContainsSubstring(":2: invalid UTF-16 at column 12");
  CHECK_THAT(refusal(utf16(start + char16_t{0xD83D} + u"x\"}")), expected);
  CHECK_THAT(refusal(utf16(start + char16_t{0xD83D})), expected);
  CHECK_THAT(refusal(utf16(start) + "x"), expected);
  CHECK_THAT(refusal(utf16(start, /*big_endian=*/true) + "x"), expected);
  CHECK_THAT(refusal(utf16(start + char16_t{0xDE00} + u"\"}")), expected);
  CHECK_THAT(refusal(utf16(u"\uFEFF") + "x"), ContainsSubstring(":1: invalid UTF-16 at column 1"));
}

TEST_CASE("broken UTF-32 is refused by line") {
  const std::u32string start = U"{\"prompt\":\"a\"}\n{\"prompt\":\"";
  const auto expected = ContainsSubstring(":2: invalid UTF-32 at column 12");
  CHECK_THAT(refusal(utf32(start + char32_t{0x110000} + U"\"}")), expected);
  CHECK_THAT(refusal(utf32(start + char32_t{0xD83D} + U"\"}")), expected);
  CHECK_THAT(refusal(utf32(start) + "xx"), expected);
}

TEST_CASE("what is not a text file is refused with the next step") {
  CHECK_THAT(refusal("\x1F\x8B\x08"), ContainsSubstring("gunzip"));
  CHECK_THAT(refusal("PAR1"), ContainsSubstring("Parquet"));

  const files::TemporaryDirectory folder;
  REQUIRE(::mkfifo((folder.path() / "pipe").c_str(), 0600) == 0);
  CHECK_THROWS_WITH(TextFile(folder.path() / "pipe"), ContainsSubstring("not a regular file"));
  CHECK_THROWS_WITH(TextFile(folder.path()), ContainsSubstring("not a regular file"));
  CHECK_THROWS_WITH(TextFile(folder.path() / "absent"), ContainsSubstring("absent': No such"));
}

}  // namespace rlbench::rlhf
