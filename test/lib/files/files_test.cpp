#include <sys/resource.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <iterator>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"

namespace rlbench::files {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("a write that runs out of room leaves the old file and no draft") {
  const TemporaryDirectory folder;
  const auto file = folder.path() / "results";
  write_atomically(file, "old");

  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{.rlim_cur = 10, .rlim_max = before.rlim_max};
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  ::setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    write_atomically(file, std::string(100, 'x'));
  } catch (const Error& error) {
    message = error.what();
  }
  ::setrlimit(RLIMIT_FSIZE, &before);

  CHECK_THAT(message, ContainsSubstring(file.string()));
  CHECK(read(file) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a full device is named as the cause") {
  CHECK_THROWS_WITH(write_atomically("/dev/full", "x"), ContainsSubstring("No space left"));
}

TEST_CASE("writing through a link replaces its target and keeps the link") {
  const TemporaryDirectory folder;
  write_atomically(folder.path() / "target", "old");
  fs::create_symlink("target", folder.path() / "link");
  write_atomically(folder.path() / "link", "new");
  CHECK(fs::is_symlink(folder.path() / "link"));
  CHECK(read(folder.path() / "target") == "new");
}

TEST_CASE("a missing file or a folder is refused by name") {
  const TemporaryDirectory folder;
  CHECK_THROWS_WITH(read(folder.path() / "absent"), ContainsSubstring("absent"));
  CHECK_FALSE(try_read(folder.path()));
  CHECK_THROWS_WITH(prepare_to_write(folder.path()), ContainsSubstring("Is a directory"));
}

}  // namespace rlbench::files
