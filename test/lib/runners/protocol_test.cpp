#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "lib/runners/protocol.hpp"

namespace rlbench::runners::protocol {

TEST_CASE("fields and messages that a later worker adds are passed over") {
  CHECK(
      std::get<model::Round>(parse_reply(R"({"type":"result","seconds":2,"joules":9})")).seconds ==
      2);
  CHECK(std::holds_alternative<Unknown>(parse_reply(R"({"type":"weather"})")));
  CHECK(std::holds_alternative<Hello>(
      parse_reply(R"({"type":"hello","protocol":1,"capabilities":["time-travel"]})")));
}

TEST_CASE("a worker of another protocol is refused with the remedy") {
  CHECK(
      std::get<Fault>(parse_reply(R"({"type":"hello","protocol":2})")).reason.contains("upgrade"));
}

TEST_CASE("a time or a count that cannot be judged is a fault") {
  const std::string line =
      GENERATE(R"({"type":"result","seconds":0})", R"({"type":"result","seconds":-1})",
               R"({"type":"result","seconds":NaN})", R"({"type":"result","seconds":1e999})",
               R"({"type":"result"})", R"({"type":"result","seconds":"1"})",
               R"({"type":"ready","items":0})", R"({"type":"benchmarks","benchmarks":[{}]})",
               R"({"type":"benchmarks","benchmarks":3})", "[]", "");
  CHECK(std::holds_alternative<Fault>(parse_reply(line)));
}

TEST_CASE("huge names and deep nesting are refused in a few words") {
  const auto huge = R"({"type":"benchmarks","benchmarks":[{"fullname":"a","param":")" +
                    std::string(1'000'000, 'x') + R"("}]})";
  CHECK(std::get<Fault>(parse_reply(huge)).reason.size() < 200);
  CHECK(std::get<Fault>(parse_reply(std::string(1'000'000, '['))).reason.contains("nested"));
}

TEST_CASE("a worker's last words are objects and warnings of bounded size") {
  const auto findings = std::get<model::BenchmarkMetadata>(
      parse_reply(R"({"type":"finished","params":{"n":[1]},"warnings":["one\ntwo"]})"));
  CHECK(findings.params == R"({"n":[1]})");
  CHECK_FALSE(findings.extra_info);
  CHECK(findings.warnings == std::vector<std::string>{"one"});
  const auto huge = R"({"type":"finished","params":{"n":")" + std::string(100'000, 'x') + R"("}})";
  CHECK(std::holds_alternative<Fault>(parse_reply(huge)));
  CHECK(std::holds_alternative<Fault>(parse_reply(R"({"type":"finished","extra_info":[1]})")));
  CHECK(std::holds_alternative<Fault>(parse_reply(R"({"type":"ready","batch":0})")));
}

TEST_CASE("a damaged line never yields a round that cannot be judged") {
  CHECK(rc::check([] {
    std::string line = R"({"type":"result","seconds":1.5e-3,"cpu_seconds":0.001,"slept":false})";
    line[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, line.size()))] =
        *rc::gen::elementOf(std::string("09-e\"{}[],:\xff"));
    const auto reply = parse_reply(line);
    if (const auto* round = std::get_if<model::Round>(&reply)) {
      RC_ASSERT(round->seconds > 0 && std::isfinite(round->seconds));
    }
  }));
}

}  // namespace rlbench::runners::protocol
