#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <ranges>
#include <string>
#include <vector>

#include "lib/devices/assignment.hpp"
#include "lib/devices/selection.hpp"

namespace rlbench::devices {
namespace {

constexpr std::array<std::size_t, 3> visible_counts{0, 1, 4};
constexpr const char* eight = "cpu cpu cpu cpu cpu cpu cpu cpu";

struct Line {
  double requested;
  bool local;
  bool fake;
  /// For each of the visible counts. "!" is a warning.
  std::array<const char*, visible_counts.size()> answers;
};

// NOLINTBEGIN(modernize-use-designated-initializers): a table
constexpr std::array<Line, 16> table{{
    {0, false, false, {"cpu", "cpu", "cpu"}},
    {0.1, false, false, {"error", "cuda:0", "cuda:0"}},
    {1, false, false, {"error", "cuda:0", "cuda:0"}},
    {8, false, false, {"error", "error", "error"}},
    {0, true, false, {"cpu", "cpu", "cpu"}},
    {0.1, true, false, {"cpu!", "cpu!", "cpu!"}},
    {1, true, false, {"cpu!", "cpu!", "cpu!"}},
    {8, true, false, {"cpu!", "cpu!", "cpu!"}},
    {0, false, true, {"cpu", "cpu", "cpu"}},
    {0.1, false, true, {"cpu", "cpu", "cpu"}},
    {1, false, true, {"cpu", "cpu", "cpu"}},
    {8, false, true, {eight, eight, eight}},
    {0, true, true, {"cpu", "cpu", "cpu"}},
    {0.1, true, true, {"cpu", "cpu", "cpu"}},
    {1, true, true, {"cpu", "cpu", "cpu"}},
    {8, true, true, {eight, eight, eight}},
}};
// NOLINTEND(modernize-use-designated-initializers)

std::string answer(const GpuRequest& request, Role role, std::size_t visible) {
  const auto selection = select(request, role, visible);
  if (!selection) {
    return "error";
  }
  return fmt::format("{}{}", fmt::join(selection->devices, " "), selection->warning ? "!" : "");
}

}  // namespace

TEST_CASE("each role gets the devices of the table, whatever the other role asks for") {
  const Role role = GENERATE(Role::driver, Role::worker);
  const double other = GENERATE(0.0, 2.0, 100.0);
  for (const Line& line : table) {
    const GpuRequest request{.num_gpus = role == Role::driver ? line.requested : other,
                             .num_gpus_per_worker = role == Role::worker ? line.requested : other,
                             .fake_gpus = line.fake,
                             .local = line.local};
    for (const auto& [visible, expected] : std::views::zip(visible_counts, line.answers)) {
      CAPTURE(role, other, line.requested, line.local, line.fake, visible);
      CHECK(answer(request, role, visible) == expected);
    }
  }
}

TEST_CASE("several GPUs are the first ordinals, and a fraction above them takes one more") {
  CHECK(answer({.num_gpus = 4}, Role::driver, 4) == "cuda:0 cuda:1 cuda:2 cuda:3");
  CHECK(answer({.num_gpus = 1.5}, Role::driver, 4) == "cuda:0 cuda:1");
  CHECK(answer({.num_gpus = 1.5}, Role::driver, 1) == "error");
  CHECK(answer({.num_gpus = 2.1, .fake_gpus = true}, Role::driver, 0) == "cpu cpu cpu");
  CHECK(select({.num_gpus_per_worker = 0.5}, Role::worker, 0).error() ==
        "--num-gpus-per-worker 0.5");
}

TEST_CASE("an assignment names only the cards in use, and those once when they are alike") {
  const auto probe = [] { return Gpus{.names = {"A", "A", "B"}, .driver = "1"}; };
  CHECK(assign({.num_gpus = 2}, probe).gpu == "A");
  CHECK(assign({.num_gpus = 1, .num_gpus_per_worker = 3}, probe).gpu == "A, A, B");
  CHECK_FALSE(assign({.num_gpus = 1, .num_gpus_per_worker = 0.5}, probe).placement());
  CHECK_FALSE(assign({.num_gpus = 1, .fake_gpus = true}, probe).gpu);
}

}  // namespace rlbench::devices
