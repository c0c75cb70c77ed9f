#include "lib/init/python.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace rlbench::init {

TEST_CASE("a workflow takes its Python from pyproject.toml if that names any") {
  const auto input_for = [](const std::string& pyproject) {
    DetectedConfig detected;
    set_up_python({{"pyproject.toml", pyproject}}, detected);
    return detected.toolchains.begin()->second;
  };
  CHECK(input_for("[project]\nrequires-python = '<3.12'").starts_with("python-version-file:"));
  CHECK(input_for("[project]") == R"(python-version: "3.x")");
}

TEST_CASE("install names the projects as uv would treat them, and the workflow installs nothing") {
  const auto install_for = [](const Files& files) {
    DetectedSuite suite{.run = "pytest", .benchmarks = {"bench"}};
    DetectedConfig detected;
    add_python_needs(files, {"pytest"}, suite, detected);
    CHECK(detected.installs.empty());
    return suite.install;
  };
  CHECK(install_for({{"pyproject.toml", "[project]"}}) == ". pytest");
  CHECK(install_for({{"pyproject.toml", "[project]"}, {"uv.lock", ""}}) ==
        "-r pyproject.toml pytest");
  CHECK(
      install_for({{"pyproject.toml", "[project]\n[build-system]\n[tool.uv]\npackage = false"}}) ==
      "-r pyproject.toml pytest");
  CHECK(
      install_for({{"pyproject.toml", "[tool.uv.workspace]\nmembers = ['l/*']\nexclude = ['l/b']"},
                   {"l/a/pyproject.toml", "[build-system]"},
                   {"l/a/sample/pyproject.toml", "[build-system]"},
                   {"l/b/pyproject.toml", "[build-system]"}}) == "./l/a pytest");
}

TEST_CASE("a pyproject.toml that cannot be read is named") {
  DetectedConfig detected;
  std::string deep = "a";
  for (int i = 0; i < 200'000; ++i) {
    deep += ".a";
  }
  for (const auto& text : {std::string("name\u00a0= 1"), deep + " = 1"}) {
    CHECK_THROWS_WITH(set_up_python({{"pyproject.toml", text}}, detected),
                      Catch::Matchers::StartsWith("pyproject.toml"));
  }
}

}  // namespace rlbench::init
