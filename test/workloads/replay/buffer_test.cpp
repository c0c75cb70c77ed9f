#include "workloads/replay/buffer.hpp"

#include <rapidcheck.h>
#include <sys/resource.h>

#include <array>
#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <filesystem>
#include <future>
#include <memory>
#include <string>
#include <thread>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "test/workloads/replay/numbered_frames.hpp"
#include "workloads/replay/prioritized_sampler.hpp"
#include "workloads/replay/slice_sampler.hpp"
#include "workloads/replay/uniform_sampler.hpp"

namespace rlbench::replay {
namespace {

using Catch::Matchers::ContainsSubstring;

Buffer mapped_buffer(std::int64_t capacity, const std::filesystem::path& folder) {
  return {Storage::mapped(capacity, folder), std::make_unique<UniformSampler>()};
}

/// Fields of every size that is copied in a way of its own. Each byte follows from the number.
Record varied(Shape shape, std::int64_t first) {
  Record record = numbered(std::move(shape), first,
                           {{.key = "none", .shape = {0}},
                            {.key = "byte", .dtype = Dtype::uint8},
                            {.key = "word", .dtype = Dtype::uint8, .shape = {4}},
                            {.key = "image", .dtype = Dtype::uint8, .shape = {3, 7}}});
  for (const char* key : {"byte", "word", "image"}) {
    const auto bytes = record.values<std::uint8_t>(key);
    const std::int64_t size = std::ssize(bytes) / std::max(record.frames(), std::int64_t{1});
    std::ranges::generate(
        bytes, [next = first * size]() mutable { return static_cast<std::uint8_t>(next++); });
  }
  return record;
}

bool intact(const Record& frames) {
  const auto numbers = column(frames);
  for (const char* key : {"byte", "word", "image"}) {
    const auto bytes = frames.values<std::uint8_t>(key);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const std::size_t size = bytes.size() / numbers.size();
      const std::size_t expected =
          (static_cast<std::size_t>(numbers[i / size]) * size) + (i % size);
      if (bytes[i] != expected % 256) {
        return false;
      }
    }
  }
  return true;
}

TEST_CASE("a buffer holds the newest frames of any series of writes, in either storage") {
  const files::TemporaryDirectory folder;
  const auto property = [&](std::uint64_t seed, bool mapped) {
    envs::Random random(seed);
    const std::int64_t capacity = 1 + draw_below(random, 40);
    Buffer buffer = mapped ? mapped_buffer(capacity, folder.path()) : Buffer(capacity);
    buffer.extend(varied({}, 0));
    std::int64_t written = 1;
    for (int round = 0; round < 6; ++round) {
      const Record frames = varied({draw_below(random, 4), draw_below(random, 25)}, written);
      buffer.extend(frames);
      written += frames.frames();

      const std::int64_t size = std::min(written, capacity);
      RC_ASSERT(buffer.size() == size);
      RC_ASSERT(column(buffer.contents()) == column(numbered({size}, written - size)));
      RC_ASSERT(intact(buffer.contents()));
      const Record sample = buffer.sample(9);
      RC_ASSERT(sample.shape() == Shape{9});
      RC_ASSERT(intact(sample));
      RC_ASSERT(std::ranges::equal(column(sample, "index"), column(sample), {}, {},
                                   [&](std::int64_t number) { return number % capacity; }));
    }
  };
  CHECK(rc::check(property));
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("padding is not stored, so padded and unpadded batches mix") {
  const Record padded = numbered({3, 3}, 0, {{.key = "collector.mask", .dtype = Dtype::boolean}});
  assign_flags(padded, "collector.mask", "110000101");
  Buffer buffer(10);
  buffer.extend(padded);
  buffer.extend(numbered({1}, 9));
  CHECK(column(buffer.contents()) == Numbers{0, 1, 6, 8, 9});
  CHECK_FALSE(buffer.contents().contains("collector.mask"));
  CHECK_THROWS_WITH(
      buffer.extend(
          numbered({1}, 0, {{.key = "collector.mask", .dtype = Dtype::boolean, .shape = {2}}})),
      ContainsSubstring("2 values for 1 frames"));
}

TEST_CASE("frames with other fields are refused until the buffer is cleared") {
  Buffer buffer(4);
  buffer.extend(numbered({2}, 0, {{.key = "x", .shape = {2}}}));
  CHECK_THROWS_WITH(buffer.extend(numbered({1})), ContainsSubstring("frames lack 'x'"));
  CHECK_THROWS_WITH(buffer.extend(numbered({1}, 0, {{.key = "x", .shape = {2}}, {.key = "y"}})),
                    ContainsSubstring("frames have 'y'"));
  CHECK_THROWS_WITH(buffer.extend(numbered({1}, 0, {{.key = "x", .shape = {3}}})),
                    ContainsSubstring("'x' is float64 [3] in the frames but float64 [2]"));
  CHECK_THROWS_WITH(
      buffer.extend(numbered({1}, 0, {{.key = "x", .dtype = Dtype::float32, .shape = {2}}})),
      ContainsSubstring("'x' is float32 [2]"));
  const Record reordered({1}, {{.key = "n", .dtype = Dtype::int64}, {.key = "x", .shape = {2}}});
  assign<std::int64_t>(reordered, "n", {7});
  buffer.extend(reordered);
  CHECK(column(buffer.contents()) == Numbers{0, 1, 7});

  buffer.clear();
  CHECK(buffer.size() == 0);
  buffer.extend(numbered({1}, 5));
  CHECK(column(buffer.contents()) == Numbers{5});
  CHECK_FALSE(buffer.contents().contains("x"));
}

TEST_CASE("a sample is a copy, and can be stored again without its index") {
  Buffer buffer(1);
  buffer.extend(numbered({1}, 3));
  const Record sample = buffer.sample(2);
  buffer.extend(numbered({1}, 4));
  Buffer other(5);
  CHECK_THROWS_WITH(other.extend(sample), ContainsSubstring("called 'index'"));
  other.extend(sample.without("index"));
  CHECK(column(other.contents()) == Numbers{3, 3});
}

TEST_CASE("a buffer refuses what it cannot do") {
  CHECK_THROWS_WITH(Buffer(0), ContainsSubstring("capacity of 0"));
  CHECK_THROWS_WITH(Buffer(Storage::tensors(1), nullptr), ContainsSubstring("needs a sampler"));
  CHECK_THROWS_AS(Buffer(INT64_MAX).extend(numbered({1})), Error);
  CHECK_THROWS_WITH(Buffer(std::int64_t{1} << 58U).extend(numbered({1})),
                    ContainsSubstring("cannot allocate"));
  CHECK_THROWS_WITH(Storage::tensors(2).read(Numbers{0}), ContainsSubstring("slot 0 is not"));
  Buffer buffer(2);
  buffer.extend(Record());
  CHECK_THROWS_WITH(buffer.sample(1), ContainsSubstring("empty"));
  buffer.extend(numbered({1}));
  CHECK_THROWS_WITH(buffer.sample(0), ContainsSubstring("cannot sample 0"));
  CHECK_THROWS_WITH(buffer.update_priority(Numbers{0}, std::vector{1.0}),
                    ContainsSubstring("no priorities"));
}

TEST_CASE("mapped storage lies in a file in its folder") {
  const files::TemporaryDirectory parent;
  const auto folder = std::filesystem::canonical(parent.path()) / "new" / "folder";
  const auto is_mapped = [&] { return files::read("/proc/self/maps").contains(folder.string()); };
  {
    Buffer buffer = mapped_buffer(3, folder);
    buffer.extend(numbered({2}));
    CHECK(is_mapped());
  }
  CHECK_FALSE(is_mapped());
}

TEST_CASE("mapped storage reports a folder that it cannot write in, and a disk that is too small") {
  const files::TemporaryDirectory parent;
  files::write_atomically(parent.path() / "file", "");
  CHECK_THROWS_WITH(Storage::mapped(1, parent.path() / "file" / "folder"),
                    ContainsSubstring("cannot create the folder"));

  CHECK_THROWS_WITH(mapped_buffer(std::int64_t{1} << 58U, parent.path()).extend(numbered({1})),
                    ContainsSubstring("bytes free"));

  Buffer buffer = mapped_buffer(1, parent.path() / "gone");
  std::filesystem::remove(parent.path() / "gone");
  CHECK_THROWS_WITH(buffer.extend(numbered({1})), ContainsSubstring("gone': No such file"));
}

TEST_CASE("a file that cannot grow is an error, after which the buffer can be used") {
  const files::TemporaryDirectory folder;
  Buffer buffer = mapped_buffer(100'000, folder.path());
  rlimit before{};
  REQUIRE(::getrlimit(RLIMIT_FSIZE, &before) == 0);
  const rlimit small{.rlim_cur = 100'000, .rlim_max = before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  std::string message;
  REQUIRE(::setrlimit(RLIMIT_FSIZE, &small) == 0);
  try {
    buffer.extend(numbered({1}));
  } catch (const Error& error) {
    message = error.what();
  }
  REQUIRE(::setrlimit(RLIMIT_FSIZE, &before) == 0);
  REQUIRE(std::signal(SIGXFSZ, handler) == SIG_IGN);
  CHECK_THAT(message, ContainsSubstring("File too large"));
  CHECK(std::filesystem::is_empty(folder.path()));
  buffer.extend(numbered({1}, 4));
  CHECK(column(buffer.contents()) == Numbers{4});
}

std::unique_ptr<Sampler> make_sampler(const std::string& kind) {
  if (kind == "prioritized") {
    return std::make_unique<PrioritizedSampler<>>();
  }
  if (kind == "slice") {
    return std::make_unique<SliceSampler>(2, "n");
  }
  if (kind == "without replacement") {
    return std::make_unique<WithoutReplacementSampler>();
  }
  return std::make_unique<UniformSampler>();
}

TEST_CASE("the seed decides the samples, and clearing forgets the frames") {
  const std::string kind = GENERATE("uniform", "without replacement", "prioritized", "slice");
  CAPTURE(kind);
  Buffer buffer(Storage::tensors(1000), make_sampler(kind));
  buffer.extend(numbered({1000}));
  const auto draw = [&](std::uint64_t seed) {
    buffer.seed(seed);
    return column(buffer.sample(2));
  };
  const auto first = draw(1);
  CHECK(draw(2) != first);
  CHECK(draw(1) == first);
  buffer.clear();
  buffer.extend(numbered({2}, 5000));
  CHECK(std::ranges::min(column(buffer.sample(2))) >= 5000);
}

TEST_CASE("threads that write and sample at once see whole frames, and each write stays together") {
  const std::string kind = GENERATE("uniform", "without replacement", "prioritized", "slice");
  CAPTURE(kind);
  constexpr std::int64_t length = 10;
  constexpr std::int64_t writes = 600;
  const std::int64_t capacity = GENERATE_COPY(5 * length, writes * length);
  Buffer buffer(Storage::tensors(capacity), make_sampler(kind));
  std::atomic<std::int64_t> claimed = 0;
  const auto write = [&] {
    for (std::int64_t mine = claimed++; mine < writes; mine = claimed++) {
      buffer.extend(varied({length}, mine * length));
    }
  };
  const auto learn = [&] {
    while (buffer.size() == 0) {
      std::this_thread::yield();
    }
    bool whole = true;
    for (int round = 0; round < 300; ++round) {
      const Record sample = buffer.sample(2);
      whole = whole && intact(sample);
      if (kind == "prioritized") {
        buffer.update_priority(column(sample, "index"), std::vector{0.5F, 2.0F});
      }
    }
    return whole;
  };
  std::array learners{std::async(std::launch::async, learn), std::async(std::launch::async, learn)};
  std::array writers{std::async(std::launch::async, write), std::async(std::launch::async, write)};
  for (auto& writer : writers) {
    writer.get();
  }
  for (auto& learner : learners) {
    CHECK(learner.get());
  }

  auto numbers = column(buffer.contents());
  REQUIRE(std::ssize(numbers) == capacity);
  CHECK(std::ranges::adjacent_find(numbers, [](std::int64_t one, std::int64_t next) {
          return next != one + 1 && (next % length != 0 || (one + 1) % length != 0);
        }) == numbers.end());
  std::ranges::sort(numbers);
  CHECK(std::ranges::adjacent_find(numbers) == numbers.end());
}

}  // namespace
TEST_CASE("writes of megabytes arrive whole, at any alignment and around the end of the ring") {
  constexpr std::int64_t frames = 3;
  Buffer buffer(frames + 2);
  const Record written({frames}, {{.key = "a", .dtype = Dtype::uint8, .shape = {(1 << 20) + 7}}});
  envs::Random random(1);
  for (int turn = 0; turn < 3; ++turn) {
    std::ranges::generate(written.bytes("a"),
                          [&] { return static_cast<std::byte>(random.bits()); });
    buffer.extend(written);
    const Record all = buffer.contents();
    CHECK(std::ranges::equal(all.bytes("a").last(written.bytes("a").size()), written.bytes("a")));
  }
}

}  // namespace rlbench::replay
