#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <tuple>

#include "lib/cache/cache.hpp"
#include "lib/text/digest.hpp"
#include "test/sandbox/sandbox.hpp"

namespace rlbench::cache {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr std::uintmax_t megabyte = 1U << 20U;

fs::path add_entry(const Cache& cache, std::string_view part_name, const std::string& name) {
  const auto entry = CacheLease::lock(cache.root() / part_name / name);
  files::make_directories(entry.path());
  std::string noise;
  while (noise.size() < megabyte) {  // A file system may compress anything simpler.
    noise += text::digest(name + std::to_string(noise.size()));
  }
  files::write_atomically(entry.path() / completion_mark, noise);
  return entry.path();
}

}  // namespace

TEST_CASE("the cache's place and limit come from the environment") {
  CHECK(Cache::open({{"HOME", "/h"}, {"XDG_CACHE_HOME", "x"}}).root() == "/h/.cache/rlbench");
  CHECK(Cache::open({{"HOME", "/h"}, {"XDG_CACHE_HOME", "/x"}}).root() == "/x/rlbench");
  CHECK(Cache::open({{"RLBENCH_CACHE_DIR", "c/"}}).root() == fs::current_path() / "c");
  CHECK_THROWS_AS(Cache::open({}), Error);
  const auto limit = [](const char* text) {
    return Cache::open({{"HOME", "/h"}, {"RLBENCH_CACHE_LIMIT", text}}).limit_bytes();
  };
  CHECK(limit("") == limit("20G"));
  CHECK(limit("1.5 GiB") == 1536 * megabyte);
  CHECK(limit("2mb") == 2 * megabyte);
  for (const char* text : {"G", "-1G", "nan", "inf", "20X", "99999999999T"}) {
    CHECK_THAT(complaint_of([&] { limit(text); }), ContainsSubstring("RLBENCH_CACHE_LIMIT"));
  }
}

TEST_CASE("trimming evicts the least recently used, and nothing in use") {
  Sandbox box;
  const auto held = CacheLease::lock(add_entry(box.cache, part::builds, "held"));
  const auto reused = add_entry(box.cache, part::builds, "reused");
  const auto old = add_entry(box.cache, part::environments, "old");
  const auto recent = add_entry(box.cache, part::builds, "recent");
  std::ignore = CacheLease::lock(reused);
  CHECK(box.cache.trim().freed_bytes == 0);

  Cache small(box.cache.root(), box.cache.usage().total_bytes * 7 / 8);
  CHECK(small.trim().freed_bytes > 0);
  CHECK(small.usage().total_bytes <= small.limit_bytes());
  CHECK_FALSE(fs::exists(old));
  CHECK(fs::exists(recent));
  CHECK(fs::exists(reused));

  CHECK(Cache(box.cache.root(), 0).trim().in_use == std::vector{held.path()});
  CHECK(fs::exists(held.path()));
  CHECK_FALSE(fs::exists(reused));
}

TEST_CASE("results are evicted last, and cleared only when asked and not being written") {
  Sandbox box;
  const auto results = add_entry(box.cache, part::runs, "results");
  const auto build = add_entry(box.cache, part::builds, "build");
  Cache(box.cache.root(), box.cache.usage().total_bytes * 3 / 4).trim();
  CHECK_FALSE(fs::exists(build));
  box.cache.clear(false);
  CHECK(fs::exists(results));
  const auto current = box.cache.new_run_directory();
  CHECK(box.cache.new_run_directory() != current);
  box.cache.clear(true);
  CHECK_FALSE(fs::exists(results));
  CHECK(fs::exists(current));
}

TEST_CASE("what killed runs left is deleted even below the limit") {
  Sandbox box;
  const auto scratch = add_entry(box.cache, part::scratch, "left");
  const auto unfinished = add_entry(box.cache, part::builds, "unfinished");
  box.shell("rm .rlbench-complete && mkdir locked && touch locked/f && chmod 500 locked",
            unfinished);
  const Scratch live(box.cache.root() / part::scratch);
  box.cache.trim();
  CHECK_FALSE(fs::exists(scratch));
  CHECK(fs::is_empty(unfinished.parent_path()));
  CHECK(fs::exists(live.path()));
}

TEST_CASE("clearing deletes only what rlbench made, wherever the cache is") {
  Sandbox box;
  box.cache = Cache(box.root(), 0);
  box.shell(
      "for part in builds envs downloads runs ccache; do mkdir -p $part/0123456789abcdef; "
      "touch $part/0123456789abcdef/mine; done; mkdir downloads/dm-control-mine; "
      "touch downloads/dm-control-1.0.lock");
  const auto before = box.output("find . | sort");
  box.shell("mkdir downloads/dm-control-1.0 && touch downloads/dm-control-1.0/cheetah.xml");
  fs::create_directory_symlink(box.root(), add_entry(box.cache, part::builds, "ours") / "link");
  const auto removal = box.cache.clear(true);
  CHECK(removal.freed_bytes > 0);
  CHECK(removal.failed.empty());
  CHECK(box.output("find . | sort") == before);
}

}  // namespace rlbench::cache
