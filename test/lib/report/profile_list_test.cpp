#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "lib/files/files.hpp"
#include "lib/report/markdown.hpp"
#include "lib/report/profile_list.hpp"

namespace rlbench::report {
namespace {

using Catch::Matchers::ContainsSubstring;
using nlohmann::json;

constexpr auto profiled_file =
    RLBENCH_TEST_DIR "/fixtures/formats/comparison-schema-1-profile.json";

model::Row row_with(const std::string& function, std::size_t times) {
  const model::FunctionCost cost{
      .name = function, .object = function, .seconds_per_call = {.head = 1}};
  return {.fullname = "work",
          .verdict = model::Verdict::regression,
          .profile = model::Profile{.event = function, .functions = std::vector(times, cost)}};
}

}  // namespace

TEST_CASE("every field of a stored profile is still read and written") {
  const auto written =
      json::parse(formats::comparison_json(formats::read_comparison(profiled_file))).flatten();
  const auto promised = json::parse(files::read(profiled_file)).flatten();
  for (const auto& [pointer, value] : promised.items()) {
    CAPTURE(pointer);
    CHECK(written.at(pointer).dump() == value.dump());
  }
}

TEST_CASE("a bad profile's error names the benchmark and the field") {
  const files::TemporaryDirectory folder;
  const auto file = folder.path() / "comparison.json";
  for (const auto& [pointer, cause] :
       {std::pair{"", "'event' is missing"},
        {"/functions", "'functions' is not a list"},
        {"/functions/0", "'name' is missing"},
        {"/stacks/0/frames/0", "'frames' has a value of the wrong"}}) {
    auto root = json::parse(files::read(profiled_file));
    root.at(json::json_pointer(std::string("/benchmarks/0/profile") + pointer)) = 3;
    files::write_atomically(file, root.dump());
    CHECK_THROWS_WITH(formats::read_comparison(file),
                      ContainsSubstring(std::string("benchmark 1: ") + cause));
  }
}

TEST_CASE("the terminal lists the functions that grew, or says that none did") {
  CHECK_THAT(terminal(formats::read_comparison(profiled_file), {}), ContainsSubstring(R"(
Profile of envs::test_simple: the functions whose own time per call grew most, from 3200 and 3720 samples.
function                   base      head     growth  of a call  in
---------------------  --------  --------  ---------  ---------  -------
envs::Cheetah::reward  500.0 us  1.700 ms  +1.200 ms     +15.0%  worker
memcpy                        0  100.0 us  +100.0 us      +1.2%  libc.so

Profile of collectors::test_sync: no function grew by more than the noise)"));
}

TEST_CASE("Markdown lists them under the table") {
  CHECK_THAT(markdown(formats::read_comparison(profiled_file)), ContainsSubstring(R"( samples.

| function | base | head | growth | of a call | in |
| :-- | --: | --: | --: | --: | :-- |
| `envs::Cheetah::reward` | 500.0 us | 1.700 ms | +1.200 ms | +15.0% | `worker` |
)"));
}

TEST_CASE("a function's name stays text") {
  const auto row = row_with("::a|`<b>\n\x1b[2J", 1);
  CHECK_THAT(terminal_profile(row, {}), ContainsSubstring("\n\\::a|`<b>\\n\\x1b[2J "));
  CHECK_THAT(markdown_profile(row, "work", 1),
             ContainsSubstring("\n| `` \\::a\\|`<b>\\n\\x1b[2J `` | 0 |"));
}

TEST_CASE("profiles give way before rows do in a report that is too long") {
  const model::Comparison comparison{.rows =
                                         std::vector(100, row_with(std::string(5000, '|'), 50))};
  const auto text = markdown(comparison, {.max_bytes = 20'000});
  CHECK(text.size() <= 20'000);
  CHECK_THAT(text, ContainsSubstring("| function |") &&
                       ContainsSubstring("97 of the 100 profiles did not fit") &&
                       !ContainsSubstring("rows did not fit"));
}

}  // namespace rlbench::report
