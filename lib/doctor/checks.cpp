#include "lib/doctor/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "lib/devices/probe.hpp"
#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/process/layout.hpp"
#include "lib/process/run.hpp"
#include "lib/process/tasks.hpp"
#include "lib/project/project.hpp"
#include "lib/text/text.hpp"

namespace rlbench::doctor {
namespace {

/// The version of the first of `programs` that runs.
Check check_program(const std::string& subject, const std::vector<std::string>& programs,
                    Health without, std::string_view consequence) {
  for (const auto& program : programs) {
    if (!process::find_program(program, process::current_environment()).empty()) {
      const auto result = process::capture({.arguments = {program, "--version"}});
      const auto line = result.output.substr(0, result.output.find('\n'));
      if (result.exit.ok()) {
        return {.subject = subject,
                .finding = line.contains(program) ? line : fmt::format("{} {}", program, line)};
      }
    }
  }
  return {.subject = subject,
          .health = without,
          .finding = fmt::format("not on PATH; {}", consequence)};
}

template <typename Finder>
Check attempt(const std::string& subject, Finder find) {
  try {
    auto check = find();
    check.subject = subject;
    return check;
  } catch (const Error& error) {
    return {.subject = subject,
            .health = Health::broken,
            .finding = fmt::format("{}; {}", error.what(), error.hint())};
  }
}

Check check_cache() {
  const auto cache = cache::Cache::open();
  files::make_directories(cache.root());
  const auto free_gib =
      static_cast<double>(std::filesystem::space(cache.root()).available) / (1 << 30);
  return {.finding = fmt::format("{}, {:.1f} GiB free", cache.root().string(), free_gib)};
}

Check check_config() {
  const auto config = project::nearby_config();
  if (!config) {
    return {.health = Health::absent,
            .finding = "no rlbench.toml at the root of a repository here"};
  }
  return {.finding =
              fmt::format("{}, threshold {:g}%", text::counted(config->suites.size(), "suite"),
                          config->policy.threshold_pct)};
}

Check check_scheduler() {
  if (files::try_read("/proc/self/schedstat").value_or("0 0 0").starts_with("0 0 0")) {
    return {.health = Health::absent,
            .finding = "no run-queue statistics; verdicts on a busy machine will take longer"};
  }
  return {.finding = "reports run-queue delay"};
}

Check check_layout() {
  if (!process::can_fix_layout()) {
    return {.health = Health::absent,
            .finding =
                "the kernel refuses to turn address randomisation off, as under Docker's "
                "default seccomp filter. Pairs are then noisier, so verdicts take longer; "
                "allow personality(ADDR_NO_RANDOMIZE) to mend that"};
  }
  return {.finding = "both sides of a pair get the same addresses"};
}

Check check_tracer() {
  if (!process::can_trace()) {
    return {.health = Health::absent,
            .finding =
                "the kernel refuses the seccomp filter that observes benchmarks. All are then "
                "measured, and nothing checks that each side runs its own code on its real inputs; "
                "it needs Linux 5.5, outside any other tracer of system calls"};
  }
  return {.finding = "sees which files a benchmark uses"};
}

}  // namespace

std::vector<Check> check_tools() {
  return {check_program("git", {"git"}, Health::broken, "install git"),
          check_program("bash", {"bash"}, Health::absent, "conda environments need it"),
          check_program("conda", {"micromamba", "mamba", "conda"}, Health::absent,
                        "micromamba is downloaded when an environment is needed"),
          check_program("compiler", {"c++", "cc"}, Health::absent,
                        "a suite's conda environment can bring one"),
          check_program("ccache", {"ccache"}, Health::absent,
                        "a suite's conda environment can bring it, to speed up builds"),
          attempt("kernel", check_scheduler),
          attempt("layout", check_layout),
          attempt("observing", check_tracer),
          attempt("cache", check_cache),
          attempt("config", check_config)};
}

std::vector<Check> check_devices() {
  const auto gpus = devices::probe_gpus();
  const auto renderer = devices::probe_renderer();
  return {
      {.subject = "cpu",
       .finding = fmt::format("{} usable cores", process::allowed_cores().size())},
      {.subject = "gpu",
       .health = gpus ? Health::ok : Health::absent,
       .finding = gpus ? fmt::format("{}; driver {}", fmt::join(gpus->names, ", "), gpus->driver)
                       : gpus.error()},
      {.subject = "renderer",
       .health = renderer ? Health::ok : Health::absent,
       .finding = renderer ? *renderer : renderer.error()}};
}

}  // namespace rlbench::doctor
