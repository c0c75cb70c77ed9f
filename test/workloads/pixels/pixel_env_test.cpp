#include "workloads/pixels/pixel_env.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdint>
#include <functional>

#include "test/workloads/toy_env.hpp"
#include "workloads/collectors/async_collector.hpp"
#include "workloads/envs/random_policy.hpp"
#include "workloads/envs/rollout.hpp"
#include "workloads/envs/step_counter.hpp"
#include "workloads/envs/tasks.hpp"

namespace rlbench::pixels {
namespace {

using Catch::Matchers::ContainsSubstring;
using envs::EnvBatch;

constexpr std::size_t row_bytes = std::size_t{320} * 3;
constexpr std::size_t image_bytes = 240 * row_bytes;

std::unique_ptr<envs::Env> cheetah() {
  return std::make_unique<envs::StepCounter>(
      std::make_unique<PixelEnv>(envs::make_task("cheetah-run")), 2);
}

Record roll(EnvBatch batch) {
  envs::RandomPolicy policy(batch.spec());
  return rollout(batch, policy, 3, envs::OnDone::reset);
}

std::span<const std::uint8_t> image(const Record& record, const char* key, std::size_t frame) {
  return record.values<std::uint8_t>(key).subspan(frame * image_bytes, image_bytes);
}

TEST_CASE("pixels follow every step and reset, and leave the physics as it was") {
  const Record record = roll(EnvBatch::single(cheetah()));
  CHECK(record.fields()[2] ==
        Field{.key = "pixels", .dtype = Dtype::uint8, .shape = {240, 320, 3}});
  CHECK_FALSE(std::ranges::equal(image(record, "pixels", 0), image(record, "next.pixels", 0)));
  CHECK(std::ranges::equal(image(record, "next.pixels", 0), image(record, "pixels", 1)));
  CHECK_FALSE(std::ranges::equal(image(record, "next.pixels", 1), image(record, "pixels", 2)));

  const Record unseen = roll(
      EnvBatch::single(std::make_unique<envs::StepCounter>(envs::make_task("cheetah-run"), 2)));
  CHECK(std::ranges::equal(record.bytes("next.position"), unseen.bytes("next.position")));
}

TEST_CASE("an image starts at the bright top of the sky, and shows an orange cheetah") {
  const Record record = roll(EnvBatch::single(cheetah()));
  const auto rgb = image(record, "pixels", 0);
  const auto brightness = [&](std::size_t row) {
    return std::ranges::fold_left(rgb.subspan(row * row_bytes, row_bytes), 0.0, std::plus());
  };
  CHECK(brightness(0) > 1.5 * brightness(239));
  int orange = 0;
  for (std::size_t red = 0; red < image_bytes; red += 3) {
    orange += rgb[red] > rgb[red + 2] + 40 ? 1 : 0;
  }
  CHECK(orange > 500);
  CHECK(orange < 10'000);
}

TEST_CASE("environments on several threads draw what they would on one") {
  CHECK(test::same_transitions(roll(EnvBatch::parallel(cheetah, 2)),
                               roll(EnvBatch::serial(cheetah, 2))));
}

TEST_CASE("a collector's own thread draws with a context that another thread made") {
  const auto small = [] {
    return EnvBatch::single(
        std::make_unique<PixelEnv>(envs::make_task("walker-walk"),
                                   View{.height = 16, .width = 16, .device = Device::software}));
  };
  std::vector<collectors::Worker> workers;
  workers.emplace_back(small());
  collectors::AsyncCollector collector(std::move(workers), {.frames_per_batch = 3});
  const Record batch = collector.next().value_or(Record());
  const Record expected = roll(small());
  constexpr std::size_t first_image = std::size_t{16} * 16 * 3;
  CHECK(std::ranges::equal(batch.bytes("pixels").first(first_image),
                           expected.bytes("pixels").first(first_image)));
}

TEST_CASE("a view sets the size and the camera, which must exist") {
  const auto draw = [](const View& view) {
    return roll(
        EnvBatch::single(std::make_unique<PixelEnv>(envs::make_task("cartpole-swingup"), view)));
  };
  const Record fixed = draw({.height = 31, .width = 45});
  CHECK(fixed.bytes("pixels").size() == std::size_t{3} * 31 * 45 * 3);
  CHECK_FALSE(test::same_transitions(fixed, draw({.height = 31, .width = 45, .camera = 1})));
  CHECK_THROWS_WITH(draw({.camera = 7}), ContainsSubstring("no camera 7"));
  CHECK_THROWS_WITH(draw({.height = 0}), ContainsSubstring("0 rows"));
  CHECK_THROWS_WITH(PixelEnv(nullptr), ContainsSubstring("no task"));
}

}  // namespace
}  // namespace rlbench::pixels
