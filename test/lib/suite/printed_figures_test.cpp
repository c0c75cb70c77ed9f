#include "lib/suite/kinds/printed_figures.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace rlbench::suite {
namespace {

PrintedFigure figure_of(const std::string& pattern, const std::string& output,
                        const std::string& name = "") {
  return read_figures(config::Pattern(pattern, "a test"), output).at(name);
}

}  // namespace

TEST_CASE("a group that takes only a part of a number gives no figure") {
  const auto [pattern, output] = GENERATE(table<std::string, std::string>({
      {R"(SPS: (\d+))", "SPS: 1,230"},
      {R"(SPS: (\d+))", "SPS: 1 230"},
      {R"(SPS: (\d+))", "SPS: 1_230"},
      {R"(SPS: (\d+))", "SPS: 12.5"},
      {R"(SPS: ([\d.]+))", "SPS: 1.2e+03"},
      {R"(.*(\d+) ops)", "did 125 ops"},
      {R"(([\d.]+) ops)", "1,230 ops"},
      {R"(([\d.]+) s)", "1e-05 s"},
      {R"(([\d.]+)s)", "real 1m2.5s"},
      {R"(([\d.]+)elapsed)", "1:02.50elapsed"},
  }));
  CAPTURE(pattern, output);
  CHECK(figure_of(pattern, output).problem.value_or("").contains("takes only"));
}

TEST_CASE("a separator that the pattern spells out parts two numbers") {
  CHECK(figure_of(R"(^\d+,(\d+),)", "7,120,300").value == 120);
  CHECK(figure_of(R"(^\d+ (\d+) )", "7 120 300").value == 120);
  CHECK(figure_of(R"(([\d.]+)s)", "real 0m2.5s").value == 2.5);
  CHECK(figure_of(R"(SPS: (\d+))", "SPS: 120, loss: 3.").value == 120);
}

TEST_CASE("a figure has the unit that follows it, but no other word") {
  const auto unit_in = [](const std::string& line) {
    return figure_of(R"(: ([\d.]+))", line).unit;
  };
  CHECK(unit_in("best of 5: 500 usec per loop") == "usec");
  CHECK(unit_in("took: 3\t[ms]") == "ms");
  CHECK(unit_in("rate: 1.5k") == "k");
  CHECK(unit_in("rate: 1.5 MB/s") == "MB/s");
  CHECK(unit_in("took: 1 second") == unit_in("took: 2 seconds"));
  CHECK(unit_in("SPS: 12 best").empty());
}

TEST_CASE("an earlier figure does not stand in for a later one in another unit") {
  CHECK(figure_of(R"(([\d.]+)it/s)", "\r  1% 2.10it/s\r100% 1.50s/it\n").problem);
  CHECK(figure_of(R"(step: (\S+) ms)", "step: 900 ms\nstep: 1.2 s\n").problem);
  CHECK(figure_of(R"(step: (\S+) ms)", "step: 900 ms\ntotal: 1.2 s\n").value == 900);
  CHECK_FALSE(figure_of(R"(([\d.]+)it/s)", "\r  1% 1.50s/it\r100% 2.00it/s\n").problem);
}

TEST_CASE("a name that is printed twice costs only its own figure") {
  const std::string output = "a 1\nb 2\na 3\n";
  CHECK(figure_of(R"((?<name>\w) (\d))", output, "a").problem);
  CHECK_FALSE(figure_of(R"((?<name>\w) (\d))", output, "b").problem);
}

TEST_CASE("a figure is the number that was printed, or it is refused") {
  CHECK(rc::check([] {
    const auto whole = *rc::gen::resize(100, rc::gen::inRange(1, 5000));
    const auto thousands = [&](const char* separator) {
      return whole < 1000 ? std::to_string(whole)
                          : fmt::format("{}{}{:03}", whole / 1000, separator, whole % 1000);
    };
    const auto number = *rc::gen::element(thousands(""), thousands(","), thousands(" "),
                                          thousands("_"), thousands(",") + ".00",
                                          fmt::format("{:.3e}", static_cast<double>(whole)));
    const auto group = *rc::gen::element<std::string>(R"((\d+))", R"(([\d.]+))", R"(([\d,]+))",
                                                      R"(([\d,.]+))", R"((\S+))", R"((\d))");
    const auto figure =
        figure_of(*rc::gen::element("rate=" + group, group + " ops"), "rate=" + number + " ops");
    RC_ASSERT(figure.problem || figure.value == whole);
  }));
}

}  // namespace rlbench::suite
