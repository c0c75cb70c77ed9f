#include "lib/python/request.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "lib/files/files.hpp"
#include "lib/python/asv_conf.hpp"
#include "lib/python/locks.hpp"

namespace rlbench::python {
namespace {

using Words = std::vector<std::string>;

struct Checkout {
  void write(const std::string& name, std::string_view text) const {
    files::make_directories((folder.path() / name).parent_path());
    files::write_atomically(folder.path() / name, text);
  }

  files::TemporaryDirectory folder;
};

}  // namespace

TEST_CASE_METHOD(Checkout, "a request follows its files to their projects and indexes") {
  write("requirements.txt", "\xEF\xBB\xBF-r deps/base.txt\r\n--index-url=https://own.invalid\r\n");
  write("deps/base.txt", "-r ../requirements.txt\n-e libs/core[fast]\nSix >= 1.15, <1.17\n");
  write("libs/core/pyproject.toml", "dependencies = [\"numpy[x]==2.3.1\", 'plain']\n");
  const auto request = read_request("-r requirements.txt 'pytest>=8' --group dev", folder.path());
  CHECK(request.requirements == Words{"pytest>=8"});
  CHECK(request.indexes == Words{"https://own.invalid"});
  CHECK(request.projects.at(folder.path() / "libs/core").extras == Words{"fast"});
  CHECK(request.projects.at(folder.path()).groups == Words{"dev"});
  CHECK(bounds_in(request.declarations) ==
        std::map<std::string, std::string>{
            {"numpy", "==2.3.1"}, {"pytest", ">=8"}, {"six", ">=1.15,<1.17"}});
}

TEST_CASE_METHOD(Checkout, "a word that install does not take is refused") {
  using Catch::Matchers::ContainsSubstring;
  CHECK_THROWS_WITH(read_request("--pre six", folder.path()), ContainsSubstring("not --pre"));
  CHECK_THROWS_WITH(read_request("six -r", folder.path()), ContainsSubstring("ends with -r"));
}

TEST_CASE_METHOD(Checkout, "the locks at and above a project give versions and commits") {
  write("a/b/pyproject.toml", "");
  write("a/poetry.lock", R"([[package]]
    name = "Typing_Extensions"
    version = "4.1"
    [[package]]
    name = "six"
    version = "1.0"
    source = {type = "git", url = "https://a.invalid/six", resolved_reference = "abc"})");
  write("other/uv.lock", "");
  const auto locks = read_locks(read_request("./a/b", folder.path()), folder.path());
  CHECK(locks.versions == decltype(locks.versions){{"typing-extensions", {"4.1"}}});
  CHECK(locks.commits == Words{"six @ git+https://a.invalid/six@abc"});
  CHECK(locks.of_uv.empty());
}

TEST_CASE("asv's matrix gives the first version of each package") {
  const auto requirements = [](const char* text) {
    return matrix_requirements(json::Value::parse(text), "extra = ['e>=1', 'aa']");
  };
  CHECK(requirements(R"({"matrix": {"a": [], "b": [null, "1.2", "2"], "c": null, "pip+d": "",
                                    "env": {"E": "1"}}})") == Words{"a", "b==1.2", "d"});
  CHECK(requirements(R"({"environment_type": "conda",
                         "matrix": {"req": {"a": [], "b": ["1.2"], "e": [], "pip+d": []}}})") ==
        Words{"b==1.2.*", "e", "d"});
}

}  // namespace rlbench::python
