#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>

#include "lib/observe/same_content.hpp"
#include "lib/text/text.hpp"
#include "test/sandbox/sandbox.hpp"

namespace rlbench::observe {

TEST_CASE("bytes are the same when each side has only its own name in the place of the other's") {
  const Sides<std::string> names{.base = "0a1b", .head = "0a2c"};
  const bool holds = rc::check([&] {
    const auto letters = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("xy@")));
    const auto base = text::replaced(letters, "@", names.base);
    auto head = text::replaced(letters, "@", names.head);
    RC_ASSERT(same_bytes({.base = base, .head = head}, names));
    RC_ASSERT(!same_bytes({.base = base, .head = head + 'x'}, names));
    RC_PRE(!head.empty());
    head[*rc::gen::inRange<std::size_t>(0, head.size())] = 'z';
    RC_ASSERT(!same_bytes({.base = base, .head = head}, names));
  });
  CHECK(holds);
}

TEST_CASE("programs are the same despite their folders and lines, but not their code or payload") {
  const Sandbox box;
  const auto same_as_base = [&](const std::string& edit, const std::string& after = "true") {
    box.shell(R"(mkdir -p aaaa bbbb
      echo 'const char* f = __FILE__; int main() { return 1; }' | tee aaaa/w.c | sed )" +
              edit + R"( > bbbb/w.c
      for side in aaaa bbbb; do cc -g -Wl,--build-id "$PWD/$side/w.c" -o $side/w; done; )" +
              after);
    return same_content({.base = box.root() / "aaaa/w", .head = box.root() / "bbbb/w"},
                        {.base = "aaaa", .head = "bbbb"});
  };
  CHECK(same_as_base(R"('s|^|/* New. */\n|')"));
  CHECK_FALSE(same_as_base("s/1/2/"));
  CHECK_FALSE(same_as_base("''", "echo one >> aaaa/w; echo two >> bbbb/w"));
  CHECK_FALSE(same_as_base("''", "chmod -x bbbb/w"));
  CHECK_FALSE(same_as_base("''", "truncate -s 100 bbbb/w"));
}

}  // namespace rlbench::observe
