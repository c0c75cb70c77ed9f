#include <catch2/catch_test_macros.hpp>

#include "lib/init/detect.hpp"

namespace rlbench::init {

TEST_CASE("programs that are named in plain words are found without CMake, and share a build") {
  const auto suites =
      detect({{"CMakeLists.txt", "project(p)\nadd_executable(a a.cc)\nadd_executable(b b.cc)"},
              {"a.cc", "#include <catch2/benchmark/catch_benchmark_all.hpp>"},
              {"b.cc", "#include \"common.h\"\nvoid f(benchmark::State&);\nBENCHMARK(f);"}})
          .suites;
  REQUIRE(suites.size() == 2);
  CHECK(suites[0].kind == "google-benchmark");
  CHECK(suites[1].kind == "catch2");
  CHECK(suites[0].build == suites[1].build);
  CHECK(suites[0].build.ends_with("--target b a"));
}

TEST_CASE("CMake is asked once for the programs that a loop makes") {
  const std::string source = "#include <benchmark/benchmark.h>";
  int questions = 0;
  const auto ask = [&](const auto& /*top*/, const std::vector<std::string>& flags) {
    ++questions;
    CHECK(flags.back() == "-DP_BENCHMARKS=ON");
    return std::vector<CmakeProgram>{
        {.name = "a", .sources = {"a.cc"}, .file = "bin/a", .in_build_folder = false},
        {.name = "tool", .sources = {"tool.cc"}, .file = "tool"}};
  };
  const auto detected =
      detect({{"CMakeLists.txt", "option(P_BENCHMARKS)\nadd_executable(${each} ${each}.cc)"},
              {"a.cc", source},
              {"stray.cc", source}},
             ask);
  CHECK(questions == 1);
  REQUIRE(detected.suites.size() == 1);
  CHECK(detected.suites[0].run == "./bin/a");
  CHECK(detected.notes.at(0).starts_with("stray.cc includes"));
}

}  // namespace rlbench::init
