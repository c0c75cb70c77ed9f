#pragma once

// What rlbench reads of an asv.conf.json.

#include <filesystem>
#include <string>
#include <vector>

#include "lib/json/fields.hpp"

namespace rlbench::python {

[[nodiscard]] bool is_asv_conf(const std::filesystem::path& file);

[[nodiscard]] std::filesystem::path benchmark_dir(const std::filesystem::path& conf,
                                                  const json::Value& settings);

/// The packages of its `matrix`, as pip's requirements. Of several versions, that is the first. On
/// PyPI, a name of conda's may be another project's, so it needs a pin or a place in
/// `declarations`.
[[nodiscard]] std::vector<std::string> matrix_requirements(const json::Value& settings,
                                                           const std::string& declarations);

}  // namespace rlbench::python
