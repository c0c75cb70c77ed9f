#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>

#include "lib/profile/frame.hpp"
#include "lib/text/abbreviated.hpp"

namespace rlbench::profile {

TEST_CASE("a function has the same name in two builds") {
  const Frame solve{.name = "solve", .object = "libmujoco.so"};
  for (const char* symbol : {"solve", "solve.isra.0", "solve.constprop.3.cold", "solve.cold",
                             "solve.lto_priv.12", "solve [clone .part.0]", "solve@@VERSION_2",
                             "solve::h0123456789abcdef", "(anonymous namespace)::solve"}) {
    CAPTURE(symbol);
    CHECK(frame_of(symbol, "/one/libmujoco.so.3.12.0") == solve);
    CHECK(frame_of(symbol, "/another/libmujoco.so") == solve);
  }
  CHECK(frame_of("jitted", "/tmp/perf-12.map") == frame_of("jitted", "/tmp/perf-34.map"));
}

TEST_CASE("names that only look like a compiler's are kept") {
  for (const char* symbol : {"main.part.Read", "main.colder", "text::hash", "py::object::get"}) {
    CHECK(frame_of(symbol, "/bin/work").name == symbol);
  }
}

TEST_CASE("code without symbols is named after its file") {
  CHECK(frame_of("[unknown]", "/lib/libz.so.1") == Frame{.name = "[libz.so]", .object = "libz.so"});
  CHECK(frame_of("[unknown]", "[kernel.kallsyms]").name == "[kernel]");
  CHECK(frame_of("[unknown]", "[unknown]").name == "[unknown]");
}

TEST_CASE("a Python function is named without its checkout") {
  CHECK(frame_of("py::Buffer.sample:/cache/a:b/buffer.py", "/tmp/perf-7.map") ==
        Frame{.name = "Buffer.sample", .object = "buffer.py", .python = true});
}

TEST_CASE("a long name loses parameters, then inner template arguments, then its start") {
  const std::string name = "ns::run<map<string, long>, f(int, char)>::operator<<";
  CHECK(text::abbreviated(name, name.size()) == name);
  CHECK(text::abbreviated(name, 50) == "ns::run<map<string, long>, f(...)>::operator<<");
  CHECK(text::abbreviated(name, 40) == "ns::run<map<...>, f(...)>::operator<<");
  CHECK(text::abbreviated(name, 30) == "ns::run<...>::operator<<");
  CHECK(text::abbreviated(name, 13) == "...operator<<");
  CHECK(text::abbreviated("aééé", 6) == "...é");
}

TEST_CASE("any name is abbreviated to the length asked for, and only if it is longer") {
  const bool holds = rc::check([] {
    const auto name =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("<>().a\xa9")));
    const auto bytes = *rc::gen::inRange<std::size_t>(3, 40);
    const auto result = text::abbreviated(name, bytes);
    RC_ASSERT(result.size() <= bytes);
    RC_ASSERT((result == name) == (name.size() <= bytes));
  });
  CHECK(holds);
}

}  // namespace rlbench::profile
