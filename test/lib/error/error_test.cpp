#include <catch2/catch_test_macros.hpp>

#include "lib/error/error.hpp"

namespace rlbench {

TEST_CASE("the usual failures of starting a process have a next step") {
  CHECK(os_error("start 'sh'", EAGAIN).hint().contains("processes"));
  CHECK(os_error("start 'sh'", ENOMEM).hint().contains("memory"));
}

}  // namespace rlbench
