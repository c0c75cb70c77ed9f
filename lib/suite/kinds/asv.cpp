// kind = "asv": the benchmarks that an asv.conf.json leads to. python/rlbench_python/asv.py serves
// them.

#include <algorithm>
#include <ranges>

#include "lib/files/files.hpp"
#include "lib/suite/detection/python.hpp"
#include "lib/suite/kinds/table.hpp"
#include "lib/suite/python_suite.hpp"
#include "lib/text/text.hpp"

namespace rlbench::suite {
namespace {

constexpr const char* asv_runner = "asv_runner>=0.3.2";

bool is_asv_conf(const std::filesystem::path& file) {
  return file.filename() == "asv.conf.json" || file.filename() == "asv.conf.jsonc";
}

/// The file is JSON5, of which only this key is needed.
std::filesystem::path benchmark_dir(const std::filesystem::path& conf, const std::string& content) {
  const config::Pattern key(R"(^(?!\s*//).*\bbenchmark_dir["']?\s*:\s*["']([^"']+))", "rlbench");
  std::string folder = "benchmarks";
  for (const auto& line : text::split(content, '\n')) {
    folder = key.captures_in(line).value_or(config::Captures{.value = folder}).value;
  }
  return (conf.parent_path() / folder / "").lexically_normal().parent_path();
}

/// The asv.conf.json that is nearest to the root.
std::filesystem::path find_asv_conf(const std::filesystem::path& checkout) {
  for (std::vector level{checkout}; !level.empty();) {
    std::vector<std::filesystem::path> items;
    for (const auto& folder : level) {
      items.append_range(std::filesystem::directory_iterator(
          folder, std::filesystem::directory_options::skip_permission_denied));
    }
    std::ranges::sort(items);
    if (const auto found = std::ranges::find_if(items, is_asv_conf); found != items.end()) {
      return *found;
    }
    std::erase_if(items, [](const auto& item) {
      return item.filename() == ".git" || !is_directory(symlink_status(item));
    });
    level = std::move(items);
  }
  return {};
}

std::unique_ptr<Suite> open_asv(const config::SuiteConfig& config, const BuildContext& build) {
  const auto conf = config.own.contains("conf") ? build.checkout / config.own_text("conf")
                                                : find_asv_conf(build.checkout);
  // A revision from before the benchmarks were written has none.
  const auto content = files::try_read(conf);
  const auto folder = content ? benchmark_dir(conf, *content).string() : "";
  return python_suite(
      {.command =
           with_arguments(build.shell_command(config.run), {"-m", "rlbench_python.asv", folder}),
       .name = "Python",
       .if_silent = "`run` must be a Python, and a benchmark must not end its process",
       .if_missing = "leave `run` out, or let it be a Python that has asv_runner",
       .otherwise = "for an asv suite, `run` is the Python to use, such as .venv/bin/python"});
}

void detect_asv(const Files& files, DetectedConfig& detected) {
  auto confs =
      std::ranges::to<std::vector>(std::views::keys(files) | std::views::filter(is_asv_conf));
  if (confs.empty()) {
    return;
  }
  const auto conf =
      std::ranges::min(confs, {}, [](const auto& path) { return std::ranges::count(path, '/'); });
  DetectedSuite suite{
      .name = "asv", .kind = "asv", .benchmarks = {benchmark_dir(conf, files.at(conf)).string()}};
  add_python_needs(files, {asv_runner}, suite, detected);
  std::erase(suite.benchmarks, "");
  detected.suites.push_back(std::move(suite));
}

}  // namespace

const Kind asv_kind{
    .name = "asv",
    .keys = {.texts = "conf", .default_run = "python3", .default_install = "'asv_runner>=0.3.2'"},
    .open = open_asv,
    .detect = detect_asv};

}  // namespace rlbench::suite
