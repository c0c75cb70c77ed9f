#include <algorithm>
#include <ranges>

#include "lib/init/detect.hpp"
#include "lib/init/python.hpp"
#include "lib/json/read.hpp"
#include "lib/python/asv_conf.hpp"

namespace rlbench::init {

void detect_asv(const Files& files, DetectedConfig& detected) {
  auto confs = std::ranges::to<std::vector>(std::views::keys(files) |
                                            std::views::filter(python::is_asv_conf));
  if (confs.empty()) {
    return;
  }
  const auto conf =
      std::ranges::min(confs, {}, [](const auto& path) { return std::ranges::count(path, '/'); });
  const auto settings = json::parse_with_comments(files.at(conf), conf);
  DetectedSuite suite{
      .name = "asv", .kind = "asv", .benchmarks = {python::benchmark_dir(conf, settings).string()}};
  std::vector<std::string> tools{"asv_runner>=0.3.2"};
  if (!python::matrix_requirements(settings, files.at(conf)).empty()) {
    tools.insert(tools.begin(), {"-r", as_argument(conf)});
  }
  add_python_needs(files, tools, suite, detected);
  std::erase(suite.benchmarks, "");
  detected.suites.push_back(std::move(suite));
}

}  // namespace rlbench::init
