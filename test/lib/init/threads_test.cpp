#include <catch2/catch_test_macros.hpp>

#include "lib/init/threads.hpp"

namespace rlbench::init {
namespace {

std::optional<int> threads_from(const std::string& path, const std::string& content) {
  DetectedConfig detected{.suites = {{.name = "a"}}};
  detect_threads({{path, content}}, detected);
  return detected.suites.front().threads;
}

}  // namespace

TEST_CASE("init carries over the thread count of a workflow for benchmarks, or of asv") {
  const std::string workflow = ".github/workflows/benchmarks.yml";
  CHECK(threads_from(workflow, "env:\r\n  OMP_NUM_THREADS: '1'\r\n") == 1);
  CHECK(threads_from(workflow, "run: export OPENBLAS_NUM_THREADS=2") == 2);
  CHECK(threads_from(".github/workflows/ci.yml", "run: MKL_NUM_THREADS=1 asv continuous a b") == 1);
  CHECK(threads_from("b/asv.conf.json", R"("env_nobuild": {"OMP_NUM_THREADS": ["1"]},)") == 1);
}

TEST_CASE("init takes no count from a comment, a workflow for tests, or a choice of several") {
  const std::string workflow = ".github/workflows/benchmarks.yml";
  CHECK_FALSE(threads_from(workflow, "  # OMP_NUM_THREADS: 1"));
  CHECK_FALSE(threads_from(workflow, "OMP_NUM_THREADS: ${{ matrix.threads }}"));
  CHECK_FALSE(threads_from(workflow, "OMP_NUM_THREADS: 1\nOMP_NUM_THREADS: 4"));
  CHECK_FALSE(threads_from(".github/workflows/test.yml", "OMP_NUM_THREADS: 1\nrun: pytest"));
  CHECK_FALSE(threads_from("asv.conf.json", R"("OMP_NUM_THREADS": ["1", "4"])"));
}

}  // namespace rlbench::init
