#include "lib/init/python.hpp"

#include <catch2/catch_test_macros.hpp>

namespace rlbench::init {

TEST_CASE("a workflow's Python is one that requires-python allows") {
  for (const auto& [requirement, version] : {std::pair{"", "3.13"},
                                             {">=3.9", "3.13"},
                                             {">= 3.14", "3.14"},
                                             {">=3.8,<3.12", "3.11"},
                                             {"==3.10.*", "3.10"},
                                             {"~=3.11.2", "3.11"},
                                             {"~=3.9", "3.13"},
                                             {">=3.9, !=3.13.*", "3.14"}}) {
    CAPTURE(requirement);
    CHECK(python_version_for(requirement) == version);
  }
}

}  // namespace rlbench::init
