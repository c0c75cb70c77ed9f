#include "workloads/rlhf/digest.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <string>

namespace rlbench::rlhf {

TEST_CASE("a digest does not depend on where its bytes are split") {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the same bytes on every run
  std::string bytes(10'000, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  for (int trial = 0; trial < 3000; ++trial) {
    const auto whole = std::string_view(bytes).substr(0, 1 + (random() % bytes.size()));
    const auto split = random() % whole.size();
    Hasher hasher;
    hasher.add(whole.substr(0, split));
    hasher.add(whole.substr(split));
    REQUIRE(hasher.digest() == digest_of(whole));
  }
}

}  // namespace rlbench::rlhf
