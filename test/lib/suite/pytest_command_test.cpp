#include <rapidcheck.h>

#include <catch2/catch_test_macros.hpp>

#include "lib/files/files.hpp"
#include "lib/python/pytest_command.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {
namespace {

/// A work tree with a .venv, and a checkout without.
struct Folders {
  Folders() {
    files::make_directories(places.work_tree / ".venv/bin");
    files::write_atomically(places.work_tree / ".venv/pyvenv.cfg", "");
  }

  files::TemporaryDirectory root;
  python::PytestFolders places{.checkout = root.path() / "checkout",
                               .work_tree = root.path() / "work"};
};

}  // namespace

TEST_CASE_METHOD(Folders, "an environment that only the work tree has is taken from there") {
  CHECK(python::adapt_script(".venv/bin/pytest a", places) ==
        R"("$RLBENCH_WORK_TREE"/.venv/bin/pytest a)");
  CHECK(python::adapt_script(R"(cd a&&"../.venv/bin/pytest")", places) ==
        R"(cd a&&"$RLBENCH_WORK_TREE/.venv/bin/pytest")");
  CHECK(python::adapt_script("other/bin/pytest", places) == "other/bin/pytest");

  files::make_directories(places.checkout / ".venv");
  files::write_atomically(places.checkout / ".venv/pyvenv.cfg", "");
  CHECK(python::adapt_script(".venv/bin/pytest", places) == ".venv/bin/pytest");
}

TEST_CASE_METHOD(Folders, "a PYTHONPATH that the command sets keeps the plugin") {
  CHECK(python::adapt_script("PYTHONPATH=src pytest", places) ==
        R"(PYTHONPATH="$RLBENCH_PYTHON_HOOKS":src pytest)");
  CHECK(python::adapt_script("bash -c 'PYTHONPATH=src pytest'", places) ==
        R"(bash -c 'PYTHONPATH="$RLBENCH_PYTHON_HOOKS":src pytest')");
  CHECK(python::adapt_script("MY_PYTHONPATH=src pytest", places) == "MY_PYTHONPATH=src pytest");
}

TEST_CASE_METHOD(Folders, "a .venv that is not activated serves when PATH has no pytest") {
  const auto shell_only = root.path() / "bin";
  files::make_directories(shell_only);
  std::filesystem::create_symlink("/bin/bash", shell_only / "bash");
  const auto bin = places.work_tree / ".venv/bin";
  files::write_atomically(bin / "pytest", "");
  // The command fails, and the error quotes what it printed.
  const auto path_for = [&](const std::optional<std::string>& environment) {
    const auto suite =
        pytest_kind.open({.run = "echo \"<${PATH#*/work/}>\"; exit 1", .environment = environment},
                         {.build_directory = root.path(),
                          .work_tree = places.work_tree,
                          .environment = {{"PATH", shell_only.string()}}});
    try {
      static_cast<void>(suite->list({}));
    } catch (const CannotRun& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  CHECK(path_for({}).contains("<.venv/bin:" + shell_only.string() + ">"));
  CHECK(path_for("environment.yml").contains("<" + shell_only.string() + ">"));
}

TEST_CASE_METHOD(Folders, "any other command is left as it is") {
  const bool holds = rc::check([&] {
    const auto run =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("./bin \"=;")));
    RC_ASSERT(python::adapt_script(run, places) == run);
  });
  CHECK(holds);
}

}  // namespace rlbench::suite
