#include "lib/python/asv_conf.hpp"

#include <algorithm>
#include <optional>

#include "lib/config/pattern.hpp"
#include "lib/text/text.hpp"

namespace rlbench::python {
namespace {

/// An empty text or list asks for any version, and null for none.
std::optional<std::string> first_version(const json::Value& given) {
  const auto versions = given.is_array() ? given : json::Value::array({given});
  const auto first = std::ranges::find_if(versions, &json::Value::is_string);
  if (first != versions.end()) {
    return first->get<std::string>();
  }
  return versions.empty() ? std::optional<std::string>("") : std::nullopt;
}

bool is_declared(const std::string& name, const std::string& declarations) {
  const config::Pattern requirement(
      R"((^|[\s"']))" + text::escaped(name, text::regex_characters) + R"( *([<>=~!;\["'\r\n]|$))",
      "rlbench");
  return requirement.captures_in(declarations).has_value();
}

}  // namespace

bool is_asv_conf(const std::filesystem::path& file) {
  return file.filename() == "asv.conf.json" || file.filename() == "asv.conf.jsonc";
}

std::filesystem::path benchmark_dir(const std::filesystem::path& conf,
                                    const json::Value& settings) {
  const auto folder = json::lenient<std::string>(settings, "benchmark_dir").value_or("benchmarks");
  return (conf.parent_path() / folder / "").lexically_normal().parent_path();
}

std::vector<std::string> matrix_requirements(const json::Value& settings,
                                             const std::string& declarations) {
  const auto& matrix = json::at(settings, "matrix");
  const auto type = json::text_at(settings, "environment_type");
  const bool is_conda = type == "conda" || type == "mamba" || type == "rattler";
  std::vector<std::string> requirements;
  for (const auto& [key, given] : (matrix.contains("req") ? matrix["req"] : matrix).items()) {
    const auto wanted = first_version(given);
    if (!wanted || key == "python") {
      continue;
    }
    const auto& version = *wanted;
    const bool for_pip = key.starts_with("pip+");
    const bool of_conda = is_conda && !for_pip;
    if (!of_conda || !version.empty() || is_declared(key, declarations)) {
      const bool is_number = !version.empty() && version.find_first_of("0123456789") == 0;
      requirements.push_back(key.substr(for_pip ? 4 : 0) + (is_number ? "==" : "") + version +
                             (is_number && of_conda && !version.ends_with('*') ? ".*" : ""));
    }
  }
  return requirements;
}

}  // namespace rlbench::python
