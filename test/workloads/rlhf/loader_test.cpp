#include "workloads/rlhf/loader.hpp"

#include <rapidcheck.h>

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <chrono>
#include <map>
#include <set>
#include <stdexcept>

#include "test/workloads/rlhf/sandbox.hpp"

namespace rlbench::rlhf {
namespace {

using Catch::Matchers::ContainsSubstring;

/// The `prompt_rindex` of a row is its number.
Dataset numbered(int rows, Kind kind = Kind::prompt) {
  const Sandbox sandbox(numbered_rows(rows));
  return load_dataset({.file = sandbox.data(), .kind = kind, .length = 64}, tokenizer());
}

Record next(Loader& loader) { return loader.next().value_or(Record()); }

Values take(Loader& loader, std::int64_t batches) {
  Values rows;
  for (; batches > 0; --batches) {
    rows.append_range(values(next(loader), "prompt_rindex"));
  }
  return rows;
}

void await(const std::atomic<int>& count, int wanted) {
  while (count < wanted) {
    std::this_thread::yield();
  }
}

}  // namespace

TEST_CASE(
    "each epoch has whole batches of distinct rows, in an order that the seed alone decides") {
  const bool holds = rc::check([] {
    const int rows = *rc::gen::inRange(1, 40);
    const Dataset dataset = numbered(rows);
    const LoaderSettings plain{.batch_size = *rc::gen::inRange(1, rows + 1),
                               .seed = *rc::gen::arbitrary<std::uint64_t>()};
    LoaderSettings settings = plain;
    settings.infinite = *rc::gen::arbitrary<bool>();
    settings.prefetch = *rc::gen::inRange(0, 9);
    settings.threads = *rc::gen::inRange(1, 5);
    Loader reference(dataset, plain);
    Loader loader(dataset, settings);

    const std::int64_t batches = rows / plain.batch_size;
    for (int epoch = 0; epoch < 3; ++epoch) {
      std::set<std::int64_t> seen;
      for (std::int64_t batch = 0; batch < batches; ++batch) {
        const Record record = next(loader);
        const Values numbers = take(reference, 1);
        RC_ASSERT(record.shape() == Shape{plain.batch_size});
        RC_ASSERT(flat(record) == flat(dataset.gather(numbers)));
        seen.insert_range(numbers);
      }
      RC_ASSERT(std::ssize(seen) == batches * plain.batch_size);
      if (!settings.infinite) {
        RC_ASSERT(!loader.next().has_value());
      }
    }
  });
  CHECK(holds);
}

TEST_CASE("after a restart at any point, a loader is as good as new") {
  const Dataset dataset = numbered(23);
  const bool holds = rc::check([&] {
    Loader loader(dataset, {.batch_size = 4,
                            .infinite = false,
                            .prefetch = *rc::gen::inRange(0, 8),
                            .threads = *rc::gen::inRange(1, 4)});
    for (std::uint64_t seed = 1; seed < 5; ++seed) {
      for (int calls = *rc::gen::inRange(0, 13); calls > 0; --calls) {
        next(loader);
      }
      loader.restart(seed);
      Loader fresh(dataset, {.batch_size = 4, .seed = seed});
      RC_ASSERT(take(loader, 5) == take(fresh, 5));
      RC_ASSERT(!loader.next().has_value());
    }
  });
  CHECK(holds);
}

TEST_CASE("every order is as likely as any other, from seed to seed and from epoch to epoch") {
  Loader loader(numbered(3), {.batch_size = 3});
  std::map<Values, int> times;
  for (std::uint64_t seed = 0; seed < 36'000; ++seed) {
    loader.restart(seed);
    ++times[take(loader, 2)];
  }
  CHECK(times.size() == 36);
  for (const auto& [order, count] : times) {
    CHECK(std::abs(count - 1000) < 125);  // Four standard deviations.
  }
}

TEST_CASE("pairs stay together, and a batch is never written again") {
  const Dataset pairs = numbered(12, Kind::pairwise);
  Loader loader(pairs, {.batch_size = 3, .seed = 5, .prefetch = 2});
  std::vector<Record> batches(20);
  std::ranges::generate(batches, [&] { return next(loader); });

  Loader reference(numbered(12), {.batch_size = 3, .seed = 5});
  for (const Record& batch : batches) {
    CHECK(flat(batch) == flat(pairs.gather(take(reference, 1))));
  }
}

TEST_CASE("threads prepare as many batches ahead as asked, and no more") {
  std::atomic<int> prepared = 0;
  Loader loader(numbered(10),
                {.batch_size = 2, .prefetch = 3, .transform = [&](const Record& batch) {
                   ++prepared;
                   return mask_label(batch, 0);
                 }});
  await(prepared, 3);
  CHECK_FALSE(next(loader).contains("labels"));
  await(prepared, 4);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK(prepared == 4);
}

TEST_CASE("a thread's exception takes the place of its batch, and no other is lost") {
  const Dataset dataset = numbered(8);
  Loader reference(dataset, {.batch_size = 1});
  const Values order = take(reference, 8);

  std::atomic<int> thrown = 0;
  Loader loader(
      dataset,
      {.batch_size = 1, .prefetch = 4, .threads = 2, .transform = [&](const Record& batch) {
         if (values(batch, "prompt_rindex")[0] == order[2]) {
           ++thrown;
           throw std::runtime_error("bad batch");
         }
         return batch;
       }});
  await(thrown, 1);
  SECTION("when it is reached") {
    CHECK(take(loader, 2) == Values(order.begin(), order.begin() + 2));
    CHECK_THROWS_WITH(loader.next(), "bad batch");
    CHECK(take(loader, 5) == Values(order.begin() + 3, order.end()));
  }
  SECTION("unless a restart discards it") {
    loader.restart(0);
    CHECK(take(loader, 2) == Values(order.begin(), order.begin() + 2));
    CHECK_THROWS_WITH(loader.next(), "bad batch");
  }
}

TEST_CASE("a loader shuts down whether its threads are starting, working, failing or asleep") {
  const Dataset dataset = numbered(10);
  std::atomic<int> running = 0;
  for (int trial = 0; trial < 300; ++trial) {
    {
      const Loader loader(dataset,
                          {.batch_size = 2,
                           .prefetch = 4,
                           .threads = 1 + (trial % 4),
                           .transform = [&](const Record&) -> Record {
                             ++running;
                             std::this_thread::sleep_for(std::chrono::microseconds(trial % 7));
                             --running;
                             throw std::runtime_error("never seen");
                           }});
      std::this_thread::sleep_for(std::chrono::microseconds(trial % 3 * trial));
    }
    REQUIRE(running == 0);
  }
}

TEST_CASE("a batch larger than the data, and other impossible settings, are refused") {
  const Dataset dataset = numbered(3);
  const auto refusal = [&](const LoaderSettings& settings) {
    return error_of([&] { return Loader(dataset, settings).next(); });
  };
  CHECK_THAT(refusal({.batch_size = 4}), ContainsSubstring("batches of 4 from a data set of 3"));
  CHECK_THAT(refusal({}), ContainsSubstring("batches of 0"));
  CHECK_THAT(refusal({.batch_size = 1, .prefetch = -1}), ContainsSubstring("prefetch -1"));
  CHECK_THAT(refusal({.batch_size = 1, .prefetch = 5000}), ContainsSubstring("prefetch 5000"));
  CHECK_THAT(refusal({.batch_size = 1, .threads = 0}), ContainsSubstring("on 0 threads"));
}

}  // namespace rlbench::rlhf
