#include "lib/suite/pytest_command.hpp"

#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>

#include "lib/files/files.hpp"

namespace rlbench::suite {
namespace {

/// A work tree with a .venv, and a checkout without.
struct Folders {
  Folders() {
    files::make_directories(places.work_tree / ".venv/bin");
    files::write_atomically(places.work_tree / ".venv/pyvenv.cfg", "");
  }

  files::TemporaryDirectory root;
  PytestPlaces places{.checkout = root.path() / "checkout",
                      .work_tree = root.path() / "work",
                      .plugin = root.path() / "plugin"};
};

}  // namespace

TEST_CASE_METHOD(Folders, "an environment that only the work tree has is taken from there") {
  CHECK(adapt_script(".venv/bin/pytest a", places) == R"("$RLBENCH_WORK_TREE"/.venv/bin/pytest a)");
  CHECK(adapt_script(R"(cd a&&"../.venv/bin/pytest")", places) ==
        R"(cd a&&"$RLBENCH_WORK_TREE/.venv/bin/pytest")");
  CHECK(adapt_script("other/bin/pytest", places) == "other/bin/pytest");

  files::make_directories(places.checkout / ".venv");
  files::write_atomically(places.checkout / ".venv/pyvenv.cfg", "");
  CHECK(adapt_script(".venv/bin/pytest", places) == ".venv/bin/pytest");
}

TEST_CASE_METHOD(Folders, "a PYTHONPATH that the command sets keeps the plugin") {
  CHECK(adapt_script("PYTHONPATH=src pytest", places) ==
        R"(PYTHONPATH="$RLBENCH_PYTEST_PLUGIN":src pytest)");
  CHECK(adapt_script("MY_PYTHONPATH=src pytest", places) == "MY_PYTHONPATH=src pytest");
}

TEST_CASE_METHOD(Folders, "a .venv that is not activated serves when PATH has no pytest") {
  const auto bin = places.work_tree / ".venv/bin";
  files::write_atomically(bin / "pytest", "");
  const auto path_for = [&](const SuiteConfig& config) {
    return pytest_command(config, places, {{"PATH", "/absent"}}).environment.at("PATH");
  };
  CHECK(path_for({.run = "pytest"}) == bin.string() + ":/absent");
  CHECK(path_for({.run = "pytest", .environment = "environment.yml"}) == "/absent");
}

TEST_CASE_METHOD(Folders, "any other command is left as it is") {
  const bool holds = rc::check([&] {
    const auto run =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("./bin \"=;")));
    RC_ASSERT(adapt_script(run, places) == run);
  });
  CHECK(holds);
}

}  // namespace rlbench::suite
