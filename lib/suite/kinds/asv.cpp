// kind = "asv": the benchmarks that an asv.conf.json leads to. asv.py, in lib/python/worker/,
// serves them.

#include <algorithm>

#include "lib/files/files.hpp"
#include "lib/json/read.hpp"
#include "lib/python/asv_conf.hpp"
#include "lib/python/python_suite.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {
namespace {

/// What asv gives a benchmark in the environments that it makes. Of a matrix's values, that is the
/// first. asv.py adds the variables that depend on the Python.
void add_asv_variables(const std::filesystem::path& conf, const json::Value& settings,
                       bool threads_are_set, process::Command& command) {
  auto& variables = command.environment;
  variables["ASV"] = "true";
  variables["ASV_PROJECT"] = json::text_at(settings, "project");
  variables["ASV_CONF_DIR"] = conf.parent_path().lexically_normal().string();
  variables["ASV_BUILD_DIR"] = command.directory.string();
  for (const char* table : {"matrix/env", "matrix/env_nobuild"}) {
    for (const auto& [name, values] : json::at(settings, table).items()) {
      const auto& value = values.is_array() && !values.empty() ? values.front() : values;
      if (value.is_string() &&
          !(threads_are_set && std::ranges::contains(thread_variables, name))) {
        variables[name] = value.get<std::string>();
      }
    }
  }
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
    if (const auto found = std::ranges::find_if(items, python::is_asv_conf); found != items.end()) {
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
  const auto settings =
      content ? json::parse_with_comments(*content, conf.lexically_relative(build.checkout))
              : json::Value();
  auto command = with_arguments(
      build.shell_command(config.run),
      {"-m", "rlbench_python.asv", content ? python::benchmark_dir(conf, settings).string() : ""});
  add_asv_variables(conf, settings, config.threads.has_value(), command);
  return python::python_suite(
      {.command = std::move(command),
       .name = "Python",
       .if_silent = "`run` must be a Python, and a benchmark must not end its process",
       .if_missing = "leave `run` out, or let it be a Python that has asv_runner",
       .otherwise = "for an asv suite, `run` is the Python to use, such as .venv/bin/python"});
}

}  // namespace

const Kind asv_kind{
    .name = "asv",
    .keys = {.texts = "conf", .default_run = "python3", .default_install = "'asv_runner>=0.3.2'"},
    .open = open_asv};

}  // namespace rlbench::suite
