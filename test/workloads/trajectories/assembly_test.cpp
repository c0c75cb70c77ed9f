#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "workloads/trajectories/assembler.hpp"
#include "workloads/trajectories/keys.hpp"
#include "workloads/trajectories/layout.hpp"
#include "workloads/trajectories/record_builder.hpp"

namespace rlbench::trajectories {
namespace {

using Catch::Matchers::ContainsSubstring;
using Integers = std::vector<std::int64_t>;

struct Frame {
  std::int64_t id = 0;
  bool done = false;
  std::int64_t serial = 0;

  bool operator==(const Frame&) const = default;
};
using Frames = std::vector<Frame>;

/// "wide" holds the serial number and its negative, so that frames have several sizes.
Record record_of(const Frames& frames) {
  Record record({std::ssize(frames)}, {{.key = "wide", .dtype = Dtype::int64, .shape = {2}},
                                       {.key = "next.done", .dtype = Dtype::boolean, .shape = {1}},
                                       {.key = ids_key, .dtype = Dtype::int64}});
  for (std::size_t index = 0; index < frames.size(); ++index) {
    record.values<std::int64_t>("wide")[2 * index] = frames[index].serial;
    record.values<std::int64_t>("wide")[(2 * index) + 1] = -frames[index].serial;
    record.values<bool>("next.done")[index] = frames[index].done;
    record.values<std::int64_t>(ids_key)[index] = frames[index].id;
  }
  return record;
}

Frames frames_of(const Record& record) {
  Frames frames(static_cast<std::size_t>(record.frames()));
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const auto wide = record.values<std::int64_t>("wide").subspan(2 * index, 2);
    frames[index] = {.id = record.values<std::int64_t>(ids_key)[index],
                     .done = record.values<bool>("next.done")[index],
                     .serial = wide[0] == -wide[1] ? wide[0] : -1};
  }
  return frames;
}

/// The definition, a frame at a time.
struct NaiveAssembler {
  std::map<std::int64_t, Frames> partial;
  std::deque<Frames> complete;

  void add(const Frames& batch) {
    for (const Frame& frame : batch) {
      if (frame.id >= 0) {
        partial[frame.id].push_back(frame);
      }
    }
    for (const auto& [id, episode] : partial) {
      if (episode.back().done) {
        complete.push_back(episode);
      }
    }
    std::erase_if(partial, [](const auto& entry) { return entry.second.back().done; });
  }

  Frames take(std::size_t most) {
    Frames cat;
    for (; most > 0 && !complete.empty(); --most) {
      cat.append_range(complete.front());
      complete.pop_front();
    }
    return cat;
  }
};

bool one_in(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)) == 0; }

TEST_CASE("assembly agrees with a naive version, however episodes are cut and mixed") {
  const bool holds = rc::check([] {
    Assembler assembler;
    NaiveAssembler naive;
    std::array<std::int64_t, 4> ids{3, 2, 1, 0};
    std::int64_t next_id = 4;
    std::int64_t serial = 0;
    for (int batches = *rc::gen::inRange(1, 12); batches > 0; --batches) {
      Frames batch;
      std::size_t env = 0;
      for (int size = *rc::gen::inRange(0, 40); size > 0; --size) {
        if (one_in(3)) {
          env = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, ids.size()));
        }
        if (one_in(10)) {
          batch.push_back({.id = -1});
        }
        batch.push_back({.id = ids.at(env), .done = one_in(5), .serial = ++serial});
        if (batch.back().done) {
          ids.at(env) = next_id++;
        }
      }
      assembler.add(record_of(batch));
      naive.add(batch);
      RC_ASSERT(assembler.ready() == naive.complete.size());
      const auto most = *rc::gen::inRange<std::size_t>(0, 6);
      RC_ASSERT(frames_of(assembler.take(most)) == naive.take(most));
    }
    RC_ASSERT(frames_of(assembler.take(1000)) == naive.take(1000));
  });
  CHECK(holds);
}

TEST_CASE("padding agrees with a naive version, and unpadding undoes it") {
  const bool holds = rc::check([] {
    const auto lengths = *rc::gen::container<Integers>(rc::gen::inRange<std::int64_t>(1, 9));
    const std::int64_t longest = lengths.empty() ? 0 : std::ranges::max(lengths);
    Frames cat;
    Frames expected;
    std::vector<bool> mask;
    Integers offsets{0};
    std::int64_t id = 0;
    for (const std::int64_t length : lengths) {
      // Either sign of an end is enough.
      const bool flagged = one_in(2);
      for (std::int64_t step = 1; step <= longest; ++step) {
        if (step <= length) {
          cat.push_back({.id = id, .done = flagged && step == length, .serial = std::ssize(cat)});
        }
        expected.push_back(step <= length ? cat.back() : Frame());
        mask.push_back(step <= length);
      }
      id += flagged && one_in(2) ? 0 : 1;
      offsets.push_back(std::ssize(cat));
    }
    RC_ASSERT(episode_offsets(record_of(cat)) == offsets);
    const Record padded = pad(record_of(cat));
    RC_ASSERT(padded.shape() == (Shape{std::ssize(lengths), longest}));
    RC_ASSERT(frames_of(padded) == expected);
    RC_ASSERT(std::ranges::equal(padded.values<bool>(mask_key), mask));
    const Record back = unpad(padded);
    RC_ASSERT(frames_of(back) == cat);
    RC_ASSERT_FALSE(back.contains(mask_key));
  });
  CHECK(holds);
}

TEST_CASE(
    "a record builder holds all that was appended, in order, however wrong the guesses at its "
    "size") {
  const bool holds = rc::check([] {
    RecordBuilder builder;
    Frames all;
    for (int parts = *rc::gen::inRange(1, 20); parts > 0; --parts) {
      Frames part;
      for (int size = *rc::gen::inRange(0, 30); size > 0; --size) {
        part.push_back({.done = one_in(3), .serial = std::ssize(all)});
        all.push_back(part.back());
      }
      builder.append(record_of(part), *rc::gen::element(1e-9, 0.5, 1.0));
    }
    const Record contents = builder.contents();
    builder = RecordBuilder();
    RC_ASSERT(frames_of(contents) == all);
  });
  CHECK(holds);
}

TEST_CASE("clearing drops complete and partial episodes") {
  Assembler assembler;
  assembler.add(record_of({{.id = 0, .done = true}, {.id = 1}}));
  assembler.clear();
  assembler.add(record_of({{.id = 1, .done = true}}));
  CHECK(frames_of(assembler.take(9)) == Frames{{.id = 1, .done = true}});
}

TEST_CASE("records that cannot be assembled or converted are refused, with the cause") {
  const Field ids{.key = ids_key, .dtype = Dtype::int64};
  const Field done{.key = "next.done", .dtype = Dtype::boolean};
  const Record cat = record_of({{}, {}});
  Assembler assembler;
  CHECK_THROWS_WITH(assembler.add(Record({0}, {done})), ContainsSubstring("which episode"));
  CHECK_THROWS_WITH(assembler.add(Record({0}, {ids})), ContainsSubstring("where episodes end"));
  assembler.add(cat);
  CHECK_THROWS_WITH(assembler.add(Record({0}, {ids, done})), ContainsSubstring("other fields"));

  CHECK_THROWS_WITH(pad(pad(cat)), ContainsSubstring("not in the cat format"));
  CHECK_THROWS_WITH(pad(Record({2}, {{.key = "x"}})), ContainsSubstring("where its episodes end"));
  for (const Integers& offsets : {Integers{}, Integers{1, 2}, Integers{0, 3}, Integers{0, 3, 2}}) {
    CHECK_THROWS_WITH(pad(cat, offsets), ContainsSubstring("offsets"));
  }
  CHECK_THROWS_WITH(unpad(cat), ContainsSubstring(mask_key));
  CHECK_THROWS_WITH(parse_format("flat"), ContainsSubstring("'flat'"));
}

}  // namespace
}  // namespace rlbench::trajectories
