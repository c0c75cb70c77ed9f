#include "lib/builds/conda.hpp"
#include "lib/process/secrets.hpp"

#include <fmt/format.h>

#include <optional>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/process/run.hpp"
#include "lib/progress/logged_run.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::builds {
namespace {

namespace fs = std::filesystem;

process::Command script_command(const cache::Cache& cache, process::Environment environment,
                                const std::vector<std::string>& arguments) {
  environment["RLBENCH_CACHE_DIR"] = cache.root().string();
  const std::string script(text::embedded_files().at("scripts/environment"));
  process::Command command{.arguments = {"bash", "-c", script, "environment"},
                           .environment = std::move(environment)};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

std::optional<Conda> try_activate(const cache::Cache& cache, const fs::path& file,
                                  const process::Environment& outer, std::string& errors) {
  const auto result =
      process::capture(script_command(cache, outer, {"--existing", file.string(), "env", "-0"}));
  errors = result.errors;
  if (!result.exit.ok()) {
    return std::nullopt;
  }
  auto activated = process::parse_environment(result.output);
  auto lease = cache::CacheLease::lock(activated.at("CONDA_PREFIX"));
  // Another run may have evicted it between the script's lease and this one.
  if (!fs::exists(lease.path() / cache::completion_mark)) {
    return std::nullopt;
  }
  lease.unlock();
  return Conda{.lease = std::move(lease), .activated = std::move(activated)};
}

void create(const cache::Cache& cache, const fs::path& file, std::string_view label,
            progress::Progress& progress) {
  progress.begin(fmt::format("Installing the environment of {}", label));
  const auto environment =
      process::with_installer_secrets(process::without_secrets(process::current_environment()));
  // The script keeps its own log.
  const auto ran =
      progress::run_logged(script_command(cache, environment, {file.string()}), {}, progress);
  if (ran.exit.ok()) {
    progress.finish("done");
    return;
  }
  progress.finish("failed");
  std::string said;
  std::string hint = "mend the environment file, and run again";
  for (const auto& line : text::split(ran.tail, '\n')) {
    if (constexpr std::string_view mark = "  hint: "; line.starts_with(mark)) {
      hint = line.substr(mark.size());
    } else if (!progress::share_done(line)) {
      said += (line.starts_with("  | ") ? line.substr(4) : line) + '\n';
    }
  }
  throw Error(
      fmt::format("cannot set up the environment of {}:{}", label, text::quote_output(said, 32)),
      hint);
}

}  // namespace

Conda activate_conda(const cache::Cache& cache, std::string_view yaml,
                     const process::Environment& outer, std::string_view label,
                     progress::Progress& progress) {
  if (process::find_program("bash", outer).empty()) {
    throw Error("bash is not on PATH, and conda environments need it", "install bash");
  }
  const cache::Scratch scratch(cache.root() / cache::part::scratch);
  const auto file = scratch.path() / "environment.yml";
  files::write_atomically(file, yaml);
  std::string errors;
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (attempt > 0) {
      create(cache, file, label, progress);
    }
    if (auto conda = try_activate(cache, file, outer, errors)) {
      return *std::move(conda);
    }
  }
  throw Error(
      fmt::format("cannot activate the environment of {}:{}", label, text::quote_output(errors, 8)),
      "run 'rlbench cache clear', and run again");
}

}  // namespace rlbench::builds
