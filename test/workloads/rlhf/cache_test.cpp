#include "workloads/rlhf/cache.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <future>
#include <set>
#include <thread>

#include "test/workloads/rlhf/sandbox.hpp"
#include "workloads/rlhf/locked_temp_file.hpp"
#include "workloads/rlhf/training.hpp"

namespace rlbench::rlhf {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

/// The child exits with what `work` returns.
template <typename Work>
pid_t start_child(Work work) {
  const pid_t child = ::fork();
  if (child == 0) {
    int status = 100;
    error_of([&] { return status = work(); });
    ::_exit(status);
  }
  REQUIRE(child > 0);
  return child;
}

/// The exit status, or minus the signal.
int outcome_of(pid_t child) {
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/// The next write of a file stops at 100 bytes, and the one after it calls `on_overflow`.
void limit_files(void (*on_overflow)(int)) {
  const rlimit small{.rlim_cur = 100, .rlim_max = 100};
  static_cast<void>(std::signal(SIGXFSZ, on_overflow));
  ::setrlimit(RLIMIT_FSIZE, &small);
}

/// Returns once this process has opened `file` twice.
void await_second_opening(const fs::path& file) {
  for (int openings = 0; openings < 2; std::this_thread::yield()) {
    openings = 0;
    for (const auto& descriptor : fs::directory_iterator("/proc/self/fd")) {
      std::error_code closed;
      openings += fs::equivalent(descriptor, file, closed) ? 1 : 0;
    }
  }
}

std::string with_checksum(std::string content) {
  content.resize(content.size() - sizeof(Digest));
  content.append_range(digest_of(content));
  return content;
}

}  // namespace

TEST_CASE("the cache is found again by content, whatever the file's name and time") {
  const Sandbox sandbox(numbered_rows(3));
  const Dataset first = load_dataset(sandbox.source(), tokenizer());
  const Sandbox elsewhere(numbered_rows(3));
  Source moved = sandbox.source();
  moved.file = elsewhere.data();
  moved.threads = 1;
  const Dataset second = load_dataset(moved, tokenizer());

  CHECK(first.built());
  CHECK_FALSE(second.built());
  CHECK(flat(all_rows(second)) == flat(all_rows(first)));
  CHECK(second.counts() == first.counts());
  CHECK(sandbox.cached() == std::vector{first.file()});
}

TEST_CASE("other data, another tokenizer or other settings get a cache of their own") {
  const Sandbox sandbox(numbered_rows(3));
  const auto builds = [&](auto change, const Tokenizer& used = tokenizer()) {
    Source source = sandbox.source();
    change(source);
    return load_dataset(source, used).built();
  };
  const auto same = [](Source&) {};
  CHECK(builds(same));
  CHECK(builds([](Source& source) { source.length = 65; }));
  CHECK(builds([](Source& source) { source.kind = Kind::pairwise; }));
  CHECK(builds([](Source& source) { source.max_rows = 2; }));
  CHECK(builds([](Source& source) { source.fields = {"prompt", "chosen"}; }));
  CHECK(builds(same, Tokenizer::from_file(fixture / "tokenizer.model", 1)));
  CHECK(builds(same, Tokenizer::from_bytes(train_model({"the cat"}, {.normalize = false}))));
  CHECK_FALSE(builds(same));

  const auto time = fs::last_write_time(sandbox.data());
  std::string edited = numbered_rows(3);
  overwrite(sandbox.data(), edited.replace(edited.find("cat"), 3, "dog"));
  fs::last_write_time(sandbox.data(), time);
  CHECK(builds(same));
  CHECK(sandbox.cached().size() == 8);
}

TEST_CASE("a cache with any byte changed, missing or added is built again") {
  const Sandbox sandbox(numbered_rows(2));
  const fs::path file = load_dataset(sandbox.source(), tokenizer()).file();
  const std::string whole = files::read(file);
  const auto other = files::read(load_dataset(sandbox.source(Kind::prompt, 9), tokenizer()).file());

  std::vector<std::string> damaged = {whole + '\0', std::string(whole.size(), '\0'), other};
  for (std::size_t at = 0; at < whole.size(); ++at) {
    damaged.push_back(whole.substr(0, at));
    damaged.push_back(whole);
    ++damaged.back()[at];
  }
  for (const std::string& content : damaged) {
    fs::remove(file);
    overwrite(file, content);
    REQUIRE(load_dataset(sandbox.source(), tokenizer()).built());
    REQUIRE(files::read(file) == whole);
  }
}

TEST_CASE("a file with a right checksum and wrong numbers is never read out of bounds") {
  const Sandbox sandbox(numbered_rows(2));
  const auto whole = files::read(load_dataset(sandbox.source(Kind::pairwise), tokenizer()).file());
  const fs::path file = sandbox.cache() / "wrong";
  // The highest bytes of the last row's start and sizes, the kind, the length and the two totals.
  for (const std::size_t from_end : {113UZ, 109UZ, 105UZ, 85UZ, 73UZ, 25UZ, 17UZ}) {
    std::string content = whole;
    content[content.size() - from_end] = '\x80';
    overwrite(file, with_checksum(content));
    CHECK_THROWS_WITH(Dataset::open(file), ContainsSubstring("damaged"));
  }
  std::string newer = whole;
  newer[8] = 99;
  overwrite(file, with_checksum(newer));
  CHECK_THROWS_WITH(Dataset::open(file), ContainsSubstring("has format 99"));
  CHECK_THROWS_WITH(Dataset::open(sandbox.data()), ContainsSubstring("not a token cache"));
}

TEST_CASE("a data set outlives its files") {
  const Dataset dataset = load_dataset(Sandbox(numbered_rows(3)).source(), tokenizer());
  const Sandbox sandbox(numbered_rows(3));
  const Dataset in_memory = load_dataset({.file = sandbox.data(), .length = 64}, tokenizer());
  CHECK_FALSE(fs::exists(dataset.file()));
  CHECK(in_memory.file().empty());
  CHECK(flat(all_rows(dataset)) == flat(all_rows(in_memory)));
}

TEST_CASE("of several programs that want one cache, one builds it") {
  const Sandbox sandbox(numbered_rows(400));
  Source source = sandbox.source(Kind::prompt, 2000);
  source.threads = 1;
  const Values expected =
      flat(all_rows(load_dataset({.file = source.file, .length = 2000}, tokenizer())));
  std::vector<pid_t> children(4);
  std::ranges::generate(children, [&] {
    return start_child([&] {
      const Dataset dataset = load_dataset(source, tokenizer());
      return flat(all_rows(dataset)) == expected ? static_cast<int>(dataset.built()) : 2;
    });
  });
  std::multiset<int> built;
  for (const pid_t child : children) {
    built.insert(outcome_of(child));
  }
  CHECK(built == std::multiset{0, 0, 0, 1});
  CHECK(sandbox.cached().size() == 1);
}

TEST_CASE("a builder waits for another, but not for that one to unmap its file") {
  const Sandbox sandbox(numbered_rows(3));
  const Dataset kept = load_dataset(sandbox.source(), tokenizer());
  const std::string whole = files::read(kept.file());
  fs::remove(kept.file());

  std::future<Dataset> waiter;
  std::optional<TokenFile> mapped;
  {
    LockedTempFile temp(kept.file());
    waiter = std::async(std::launch::async, load_dataset, sandbox.source(), tokenizer());
    await_second_opening(kept.file().string() + ".draft");
    CHECK(::write(temp.file().get(), whole.data(), whole.size()) == std::ssize(whole));
    mapped.emplace(temp.file(), kept.file());
    temp.publish();
  }
  CHECK_FALSE(waiter.get().built());
  CHECK(sandbox.cached() == std::vector{kept.file()});
}

TEST_CASE("data that changes during a build is not cached under its old content") {
  const Sandbox sandbox(numbered_rows(3));
  const fs::path file = load_dataset(sandbox.source(), tokenizer()).file();
  fs::remove(file);
  std::future<Dataset> builder;
  {
    const LockedTempFile obstacle(file);
    builder = std::async(std::launch::async, load_dataset, sandbox.source(), tokenizer());
    await_second_opening(file.string() + ".draft");
    overwrite(sandbox.data(), numbered_rows(4));
  }
  CHECK_THROWS_WITH(builder.get(), ContainsSubstring("changed while it was being read"));
  CHECK(sandbox.cached().empty());
}

TEST_CASE("what a killed builder wrote is never used, and the next build of any data deletes it") {
  const Sandbox sandbox(numbered_rows(20));
  const auto kill_a_builder = [&](std::int64_t length) {
    return outcome_of(start_child([&] {
      limit_files([](int) { static_cast<void>(std::raise(SIGKILL)); });
      return static_cast<int>(
          load_dataset(sandbox.source(Kind::prompt, length), tokenizer()).built());
    }));
  };
  for (const std::int64_t killed : {64, 65}) {
    fs::remove_all(sandbox.cache());
    REQUIRE(kill_a_builder(killed) == -SIGKILL);
    REQUIRE(sandbox.cached().size() == 1);
    CHECK(sandbox.cached()[0].extension() == ".draft");
    CHECK(fs::file_size(sandbox.cached()[0]) == 100);

    const Dataset dataset = load_dataset(sandbox.source(), tokenizer());
    CHECK(dataset.size() == 20);
    CHECK(sandbox.cached() == std::vector{dataset.file()});
  }
}

TEST_CASE("a build leaves a living builder's temporary file and other files alone") {
  const Sandbox sandbox(numbered_rows(1));
  const LockedTempFile other(sandbox.cache() / "other.tokens");
  overwrite(sandbox.cache() / "letter.draft", "mine");
  CHECK(load_dataset(sandbox.source(), tokenizer()).built());
  CHECK(sandbox.cached().size() == 3);
}

TEST_CASE("a build that meets a bad row or runs out of room leaves nothing") {
  const Sandbox sandbox(numbered_rows(20));
  CHECK(outcome_of(start_child([&] {
          limit_files(SIG_IGN);
          const auto error = error_of([&] { return load_dataset(sandbox.source(), tokenizer()); });
          return error.contains(".tokens': File too large") ? 0 : 1;
        })) == 0);
  CHECK(sandbox.cached().empty());

  overwrite(sandbox.data(), numbered_rows(300) + R"({"prompt": "a"})");
  CHECK_THROWS_WITH(load_dataset(sandbox.source(), tokenizer()),
                    ContainsSubstring("rows.jsonl:301: the row has no \"label\""));
  CHECK(sandbox.cached().empty());
}

TEST_CASE("caches of format 1 are still found and read") {
  const files::TemporaryDirectory cache;
  fs::copy(fixture / "cache", cache.path());
  Source source{.file = fixture / "rows.jsonl", .length = 12, .cache = cache.path()};

  const Dataset prompts = load_dataset(source, tokenizer());
  CHECK_FALSE(prompts.built());
  CHECK(prompts.counts() == Counts{.read = 4, .too_long = 1});
  CHECK(values(all_rows(prompts), "input_ids") == Values{6, 3,  9, 4, 6, 8, 2, 2, 2, 2, 2, 2,
                                                         7, 10, 9, 2, 2, 2, 2, 2, 2, 2, 2, 2,
                                                         6, 3,  2, 2, 2, 2, 2, 2, 2, 2, 2, 2});
  CHECK(values(all_rows(prompts), "prompt_rindex") == Values{2, 1, 0});

  source.kind = Kind::pairwise;
  const Dataset pairs = load_dataset(source, tokenizer());
  CHECK_FALSE(pairs.built());
  CHECK(pairs.counts() == Counts{.read = 4, .identical = 1, .too_short = 1, .truncated = 1});
  CHECK(values(all_rows(pairs), "chosen_data.input_ids") ==
        Values{6, 3, 9, 0, 12, 3, 4, 7, 8, 2, 2, 2, 6, 10, 5, 6, 3, 9, 4, 6, 8, 0, 15, 3});
  CHECK(values(all_rows(pairs), "rejected_data.input_ids") ==
        Values{6, 3, 9, 0, 12, 10, 4, 6, 8, 2, 2, 2, 6, 10, 5, 6, 3, 9, 4, 6, 8, 0, 12, 8});
}

}  // namespace rlbench::rlhf
