#include "lib/init/cmake.hpp"
#include "lib/init/detect.hpp"

namespace rlbench::init {

void detect_google(const Files& files, DetectedConfig& detected) {
  const auto before = detected.suites.size();
  detect_cmake_programs({.kind = "google-benchmark",
                         .header = "benchmark/benchmark.h",
                         .targets = {"benchmark::benchmark", "benchmark::benchmark_main",
                                     "benchmark", "benchmark_main"}},
                        files, detected);
  if (detected.suites.size() > before && finds_cmake_package(files, "benchmark")) {
    detected.install_from_apt("libbenchmark-dev");
  }
}

void detect_catch2(const Files& files, DetectedConfig& detected) {
  const auto before = detected.suites.size();
  detect_cmake_programs({.kind = "catch2",
                         .header = "catch2/benchmark/catch_benchmark.hpp",
                         .targets = {"Catch2::Catch2", "Catch2::Catch2WithMain"},
                         .wider_header = "catch2/catch_all.hpp",
                         .macro = "BENCHMARK"},
                        files, detected);
  if (detected.suites.size() > before && finds_cmake_package(files, "Catch2")) {
    detected.install_from_apt("catch2");
  }
}

void detect_native(const Files& files, DetectedConfig& detected) {
  detect_cmake_programs(
      {.kind = "native", .header = "rlbench/harness.hpp", .targets = {"rlbench::harness"}}, files,
      detected);
  if (finds_cmake_package(files, "rlbench")) {
    detected.notes.emplace_back(
        "find_package(rlbench) needs an installed rlbench on CMAKE_PREFIX_PATH, in the workflow "
        "too; FetchContent does not.");
  }
}

}  // namespace rlbench::init
