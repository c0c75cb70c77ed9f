#include <rapidcheck.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "lib/text/columns.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::text {

TEST_CASE("ordinary text is printed as it is") {
  for (const auto* text : {"envs::test_a[x|y\\z]", "größe 速度 🙂", ""}) {
    CHECK(printable(text) == text);
  }
}

TEST_CASE("control characters and invalid bytes are spelled out") {
  CHECK(printable("a\nb\r\t\x1b[2J\x7f") == R"(a\nb\r\t\x1b[2J\x7f)");
  CHECK(printable("\xff\xe2(\xc2\x9b") == R"(\xff\xe2(\u009b)");
  CHECK(printable("a\xe2\x80\xa8z") == R"(a\u2028z)");
}

TEST_CASE("no text becomes a workflow command") {
  CHECK(printable("::error::x") == "\\::error::x");
  CHECK(printable(" \u00a0::error::x") == " \u00a0\\::error::x");
  CHECK(printable("a ##[error]x") == "a ##\\[error]x");
}

TEST_CASE("any text becomes one harmless line, which a second pass leaves alone") {
  CHECK(rc::check([] {
    const auto piece = rc::gen::oneOf(
        rc::gen::element<std::string>(":", " ", "#", "[", "\n", "\x1b", "\xc2", "\x9b"),
        rc::gen::resize(3, rc::gen::arbitrary<std::string>()));
    std::string text;
    for (const auto& part : *rc::gen::container<std::vector<std::string>>(piece)) {
      text += part;
    }
    const auto line = printable(text);
    RC_ASSERT(std::ranges::none_of(line, [](unsigned char c) { return c < 0x20; }));
    RC_ASSERT(!line.contains("##["));
    RC_ASSERT(!line.substr(std::min(line.find_first_not_of(' '), line.size())).starts_with("::"));
    RC_ASSERT(printable(line) == line);
  }));
}

TEST_CASE("a program's output loses its colours and redrawn lines") {
  CHECK(printable_lines("\x1b[1;31merror\x1b[0m\r\n10%\r100%\n\n\t::x\x1b[\n\n") ==
        std::vector<std::string>{"error", "100%", "", "    \\::x"});
  CHECK(printable_lines("\n").empty());
}

TEST_CASE("wide characters take two columns, and are never cut in half") {
  CHECK(columns("a速e\u0301") == 4);
  CHECK(first_columns("a速b", 2) == "a");
  CHECK(first_columns("a速b", 3) == "a速");
  CHECK(first_columns("a速b", 9) == "a速b");
}

}  // namespace rlbench::text
