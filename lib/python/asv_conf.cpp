#include "lib/python/asv_conf.hpp"

namespace rlbench::python {

bool is_asv_conf(const std::filesystem::path& file) {
  return file.filename() == "asv.conf.json" || file.filename() == "asv.conf.jsonc";
}

std::filesystem::path benchmark_dir(const std::filesystem::path& conf,
                                    const json::Value& settings) {
  const auto folder = json::lenient<std::string>(settings, "benchmark_dir").value_or("benchmarks");
  return (conf.parent_path() / folder / "").lexically_normal().parent_path();
}

}  // namespace rlbench::python
