#include <rapidcheck.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <ranges>

#include "lib/profile/trace.hpp"

namespace rlbench::profile {
namespace {

using Names = std::vector<std::string>;

process::Clock::time_point at(int seconds) {
  return process::Clock::time_point(std::chrono::seconds(seconds));
}

Names names_in(const Stack& stack) {
  return {std::from_range, stack | std::views::transform(&Frame::name)};
}

}  // namespace

TEST_CASE("samples, forks and losses are read from perf's script") {
  const auto trace = parse_script(
      "    0     0.000000000: PERF_RECORD_COMM: rlbench:10/10\n"
      "   11    70.000000000: PERF_RECORD_FORK(12:12):(11:11)\n"
      "   12    70.100000000: PERF_RECORD_FORK(12:13):(12:12)\n"
      "   12    71.000000005: \n"
      "\tffffffff816e2127 handle_mm_fault ([kernel.kallsyms])\n"
      "\t           2e1f0 call<void (long)> (/a repo (1)/worker)\n"
      "\t           27249 main (/a repo (1)/worker)\n"
      "\n"
      "   12    72.000000000: PERF_RECORD_LOST lost 41\n"
      "   -1    73.000000000: \n"
      "\n");
  CHECK(trace.parents == std::map<pid_t, pid_t>{{12, 11}});
  CHECK(trace.lost == 41);
  REQUIRE(trace.samples.size() == 2);
  CHECK(trace.samples[0].process == 12);
  CHECK(trace.samples[0].time == at(71) + std::chrono::nanoseconds(5));
  CHECK(trace.samples[0].stack == Stack{{.name = "main", .object = "worker"},
                                        {.name = "call<void (long)>", .object = "worker"},
                                        {.name = "handle_mm_fault", .object = "kernel"}});
  CHECK(names_in(trace.samples[1].stack) == Names{"[unknown]"});
}

TEST_CASE("the interpreter's time goes to the Python function, and an extension keeps its own") {
  const std::string python =
      "\t 2 PyObject_Call (/env/bin/python3.13)\n"
      "\t 3 _PyEval_EvalFrameDefault (/env/bin/python3.13)\n"
      "\t 4 py::step:/checkout/env.py (/tmp/perf-5.map)\n\n";
  const auto trace =
      parse_script("5 1.0:\n" + python + "5 2.0:\n\t 1 dgemm (/env/lib/libblas.so.3)\n" + python);
  REQUIRE(trace.samples.size() == 2);
  CHECK(names_in(trace.samples[0].stack) == Names{"step"});
  CHECK(names_in(trace.samples[1].stack) == Names{"step", "dgemm"});
}

TEST_CASE("a stack starts at its thread's entry point, however far perf unwound") {
  const auto names = [](const std::string& frames) {
    return names_in(parse_script("5 1.0:\n\t 1 leaf (/work)\n" + frames).samples.at(0).stack);
  };
  const std::string program = "\t 2 main (/work)\n\t 3 __libc_start_call_main (/lib/libc.so.6)\n";
  CHECK(names(program) == Names{"main", "leaf"});
  CHECK(names(program + "\t 4 _start (/work)\n") == Names{"main", "leaf"});
  CHECK(names("\t 2 start_thread (/lib/libc.so.6)\n\t 3 clone3 (/lib/libc.so.6)\n") ==
        Names{"start_thread", "leaf"});
}

TEST_CASE("a deep stack keeps its innermost frames") {
  std::string text = "5 1.0:\n\t 1 leaf (/work)\n";
  for (int depth = 0; depth < 127; ++depth) {
    text += "\t 1 recur (/work)\n";
  }
  const auto stack = parse_script(text).samples.at(0).stack;
  CHECK(stack.size() == deepest_stack);
  CHECK(stack.back().name == "leaf");
}

TEST_CASE("any text gives stacks within their bounds") {
  const bool holds = rc::check([] {
    const auto pieces = *rc::gen::container<Names>(rc::gen::oneOf(
        rc::gen::arbitrary<std::string>(),
        rc::gen::elementOf(Names{"\n5 1.0:\n", "\n\t 1 ", " (/", " ([", ")", "]", "\n", "py::", ":",
                                 " (/tmp/perf-1.map)\n", "\n5 1.0: PERF_RECORD_FORK(",
                                 "99999999999999999999", std::string(300, 'x')})));
    const auto trace = parse_script(std::string(std::from_range, std::views::join(pieces)));
    for (const auto& sample : trace.samples) {
      RC_ASSERT(!sample.stack.empty());
      RC_ASSERT(sample.stack.size() <= deepest_stack);
      RC_ASSERT(sample.stack.back().name.size() <= longest_name);
    }
  });
  CHECK(holds);
}

TEST_CASE("a sample counts only during a round, and from that round's own tree") {
  const auto sample = [](pid_t process, int seconds, const char* name) {
    return Sample{.process = process, .time = at(seconds), .stack = {{.name = name}}};
  };
  const Trace trace{
      .samples = {sample(1, 5, "set-up"), sample(1, 15, "work"), sample(3, 16, "work"),
                  sample(7, 17, "the other side"), sample(8, 18, "a cycle"),
                  sample(1, 25, "between"), sample(1, 35, "an earlier round's"),
                  sample(4, 36, "work"), sample(4, 45, "clean-up")},
      .parents = {{2, 1}, {3, 2}, {8, 9}, {9, 8}}};
  const std::array rounds{Window{.leader = 1, .begin = at(10), .end = at(20)},
                          Window{.leader = 4, .begin = at(30), .end = at(40)}};
  const Counts expected{{Stack{Frame{.name = "work"}}, 3}};
  CHECK(count_within(trace, rounds) == expected);
}

}  // namespace rlbench::profile
