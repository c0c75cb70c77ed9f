#include <catch2/catch_test_macros.hpp>

#include "lib/git/commit_info.hpp"

namespace rlbench::git {

TEST_CASE("a remote's URL leads to its web page, without credentials") {
  for (const char* url : {"https://host.test/a/b.git", "https://user:token@host.test/a/b/",
                          "git@host.test:a/b.git", "ssh://git@host.test:22/a/b"}) {
    CHECK(web_url(url) == "https://host.test/a/b");
  }
  for (const char* url : {"", "/srv/a:b.git", "../b", "file:///srv/b"}) {
    CHECK(web_url(url).empty());
  }
}

}  // namespace rlbench::git
