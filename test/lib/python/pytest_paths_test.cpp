#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>

#include "lib/python/pytest_command.hpp"
#include "lib/text/shell.hpp"

namespace rlbench::python {

using Paths = std::vector<std::string>;

TEST_CASE("the paths of a pytest command are its arguments, less options and their values") {
  CHECK(pytest_paths("pytest -q benchmarks/ 2>&1").front() == "benchmarks");
  CHECK(pytest_paths("PYTHONPATH=src python -m pytest --cov src -c a.ini ./b.py::test_c d") ==
        Paths{"b.py", "d"});
  CHECK(pytest_paths("cd perf && .venv/bin/pytest \\\n . ../other") == Paths{"perf", "other"});
  CHECK(pytest_paths("pip install pytest src; pytest \"my bench\" | tee log") == Paths{"my bench"});
}

TEST_CASE("a command that leaves pytest's paths open has none") {
  for (const char* command : {"pytest", "pytest .", "pytest a ..", "pytest a /b", "pytest a \"$B\"",
                              "pytest --pyargs package", "./run.sh benchmarks", "pytest -k a"}) {
    CAPTURE(command);
    CHECK(pytest_paths(command).empty());
  }
}

TEST_CASE("a quoted path is read as it was") {
  const bool holds = rc::check([] {
    const auto name =
        "a" + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("b '\"\\;&|(\n")));
    RC_ASSERT(pytest_paths("pytest " + text::shell_word(name)) == Paths{name});
  });
  CHECK(holds);
}

}  // namespace rlbench::python
