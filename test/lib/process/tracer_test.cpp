#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "lib/files/files.hpp"
#include "lib/process/run.hpp"

namespace rlbench::process {
namespace {

struct Traced {
  explicit Traced(const std::string& script) {
    files::write_atomically(root / "input", "x");
    AccessLog log;
    const auto ran =
        capture({.arguments = shell_arguments(script), .directory = root, .log = &log});
    REQUIRE(ran.errors.empty());
    accesses = log.take();
  }

  [[nodiscard]] bool has(Use use, const std::string& name, bool existed = true) const {
    return std::ranges::any_of(accesses, [&](const Access& each) {
      return each.use == use && each.path == root / name && each.existed == existed;
    });
  }

  files::TemporaryDirectory folder;
  std::filesystem::path root = canonical(folder.path());
  std::vector<Access> accesses;
};

}  // namespace

TEST_CASE("the tracer sees what a process's children read, write, list and test for") {
  REQUIRE(can_trace());
  const Traced traced(
      "mkdir sub; cd sub; sh -c 'cat ../input > copy'; ls; test -e ../absent/x || echo more >> "
      "log");
  CHECK(traced.has(Use::read, "input"));
  CHECK(traced.has(Use::write, "sub/copy", false));
  CHECK(traced.has(Use::list, "sub"));
  CHECK(traced.has(Use::test, "absent/x", false));
  CHECK_FALSE(traced.has(Use::write, "sub/log", false));
  CHECK_FALSE(traced.has(Use::write, "input"));
}

TEST_CASE("a read through a link that is gone later names the file itself") {
  CHECK(Traced("ln -s input link; cat link; rm link").has(Use::read, "input"));
}

TEST_CASE("the interpreter of a script counts as run, though only the kernel opens it") {
  const Traced traced("cp /bin/sh own; echo '#!./own' > script; chmod +x script; ./script; true");
  CHECK(traced.has(Use::run, "script"));
  CHECK(traced.has(Use::run, "own"));
}

TEST_CASE("the mark of an import holds for one open") {
  const Traced traced("test -e /rlbench-import/7 || read -r -n1 a < input; read -r -n1 a < input");
  const auto reads_for = [&](pid_t importer) {
    return std::ranges::count_if(traced.accesses, [&](const Access& each) {
      return each.path == traced.root / "input" && each.importer == importer;
    });
  };
  CHECK(reads_for(7) == 1);
  CHECK(reads_for(0) == 1);
}

}  // namespace rlbench::process
