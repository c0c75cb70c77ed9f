#include <catch2/catch_test_macros.hpp>

#include "lib/json/read.hpp"

namespace rlbench::json {

TEST_CASE("a field is found by its path, and null counts as absent") {
  const auto root = Value::parse(R"({"a": {"b": "text", "c": null}, "list": [1]})");
  CHECK(required<std::string>(root, "a/b") == "text");
  for (const char* path : {"a/c", "a/d", "a/b/c", "list/0", "z/b"}) {
    CAPTURE(path);
    CHECK_FALSE(optional<int>(root, path));
    CHECK(text_at(root, path).empty());
    CHECK_THROWS_AS(required<int>(root, path), BadField);
  }
}

TEST_CASE("a field of another type is refused, or passed over by a lenient reader") {
  const auto root =
      Value::parse(R"({"text": "1", "half": 0.5, "minus": -1, "big": 4294967296, "yes": true})");
  for (const char* path : {"text", "half", "minus", "big", "yes"}) {
    CAPTURE(path);
    CHECK_THROWS_AS(optional<std::uint32_t>(root, path), BadField);
    CHECK_FALSE(lenient<std::uint32_t>(root, path));
  }
  CHECK_FALSE(lenient<double>(root, "yes"));
  CHECK(optional<double>(root, "minus") == -1);
}

TEST_CASE("a broken character in a wide encoding is refused, and never dropped") {
  using namespace std::string_literals;
  const auto text = to_text("\"\0a\0\x3D\xD8z\0\"\0"s, "a.json");
  CHECK_FALSE(Value::accept(text));
  CHECK(to_text("\"\0a\0\x3D\xD8\0\xDE\"\0"s, "a.json") == "\"a😀\"");
}

TEST_CASE("parse_ordered gives what the library's parser does") {
  const std::string text =
      R"({"z": [1, -2, 0.5, {}, [], null], "a": {"k": 1, "j": "x", "k": [true]}})";
  CHECK(parse_ordered(text, "f").dump() == Ordered::parse(text).dump());
}

}  // namespace rlbench::json
