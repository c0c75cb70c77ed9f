#include "lib/observe/observation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>

#include "lib/json/fields.hpp"
#include "lib/python/hooks.hpp"
#include "lib/runners/worker.hpp"
#include "lib/stats/estimator.hpp"
#include "lib/stats/memory.hpp"

namespace rlbench::observe {
namespace {

using process::Use;

// One pair of processes is too noisy to tell less than this.
constexpr double clear_factor = 1.25;
// The observed calls are noisier still, and are compared only to find a stall.
constexpr double stall_factor = 2;
constexpr double least_stall_seconds = 0.05;

// The C library and GPU drivers ask these services, which read none of a project's files.
constexpr std::array system_services{"/run/nscd/", "/run/systemd/", "/run/nvidia", "/run/dbus/",
                                     "/var/lib/sss/"};

std::string resolved(const std::filesystem::path& path) {
  std::error_code missing;
  const auto real = std::filesystem::canonical(path, missing);
  return missing ? path : real;
}

/// Nothing for a path that says nothing of the benchmark.
std::optional<std::string> path_that_counts(const process::Access& access) {
  if (access.path.contains(python::hooks_folder) || access.path.contains("/.pytest_cache")) {
    return std::nullopt;
  }
  const auto cache = access.path.find("/__pycache__");
  if (cache == std::string::npos) {
    return access.path;
  }
  if (access.use != Use::read || !access.existed || !access.path.ends_with(".pyc")) {
    return std::nullopt;
  }
  const auto name = access.path.substr(access.path.rfind('/'));
  return resolved(access.path.substr(0, cache) + name.substr(0, name.find('.')) + ".py");
}

void add_use(const process::Access& access, bool is_import, PathUse& use) {
  use.tested = use.tested || access.use == Use::test;
  use.read = use.read || (access.use == Use::read && !is_import);
  use.imported = use.imported || (access.use == Use::read && is_import);
  use.ran = use.ran || access.use == Use::run;
  use.listed = use.listed || (access.use == Use::list && access.importer == 0);
  use.searched = use.searched || (access.use == Use::search && access.importer == 0);
  use.written = use.written || access.use == Use::write;
  use.created = use.created || (access.use == Use::write && !access.existed);
  use.missed = use.missed || !access.existed;
}

bool is_outside_server(const std::string& socket) {
  return !socket.ends_with(runners::socket_name) &&
         std::ranges::none_of(system_services, [&](auto start) { return socket.contains(start); });
}

/// Where each Python first looks at the hooks. Until then, it has searched only for its own
/// modules.
std::map<pid_t, const process::Access*> ends_of_python_starts(
    std::span<const process::Access> accesses) {
  std::map<pid_t, const process::Access*> ends;
  for (const auto& access : accesses) {
    if (access.path.ends_with("/sitecustomize.py") && access.path.contains(python::hooks_folder)) {
      ends.emplace(access.thread, &access);
    }
  }
  return ends;
}

bool has_loaded(const std::optional<CodeTrace>& trace, const std::string& path) {
  return trace && trace->entered.contains(path) && trace->entered.at(path).contains(0);
}

Lines lines_at(const json::Value& report, const char* key) {
  Lines lines;
  for (const auto& [file, numbers] : json::required<Lines>(report, key)) {
    lines[resolved(file)].insert_range(numbers);
  }
  return lines;
}

}  // namespace

Activity activity_of(std::span<const process::Access> accesses, std::optional<CodeTrace> code,
                     const Activity& start) {
  Activity activity{.code = std::move(code)};
  const auto is_import = [&](const process::Access& access, const std::string& path) {
    const auto& trace = activity.code;
    return trace && trace->is_whole && access.importer == trace->process &&
           (has_loaded(trace, path) || has_loaded(start.code, path));
  };
  // A connection may then be to a server of its own.
  const bool listens = std::ranges::contains(accesses, Use::listen, &process::Access::use);
  const auto starts = ends_of_python_starts(accesses);
  for (const auto& access : accesses) {
    if (const auto end = starts.find(access.thread);
        access.use == Use::search && end != starts.end() && &access < end->second) {
      continue;
    }
    if (access.use == Use::unknown) {
      activity.gap = access.path;
    } else if (access.use == Use::connect) {
      if (!listens && is_outside_server(access.path)) {
        activity.gap = "connected to another program";
      }
    } else if (const auto path = path_that_counts(access); path && access.use != Use::listen) {
      add_use(access, is_import(access, *path), activity.paths[*path]);
    }
  }
  return activity;
}

std::optional<CodeTrace> parse_code_trace(const std::string& line) {
  const auto report = json::Value::parse(line, nullptr, false);
  try {
    return CodeTrace{.process = json::required<pid_t>(report, "process"),
                     .python = json::required<std::string>(report, "python"),
                     .entered = lines_at(report, "entered"),
                     .inspected = lines_at(report, "inspected"),
                     .modules = json::required<std::vector<std::string>>(report, "modules"),
                     .is_whole = json::required<bool>(report, "is_whole")};
  } catch (const json::BadField&) {
    return std::nullopt;
  }
}

bool speed_differs(const model::SideSamples& base, const model::SideSamples& head) {
  // A machine's speed varies, so one pair of adjacent rounds that agree outweighs the others.
  return std::ranges::none_of(std::views::zip(base.rounds, head.rounds), [&](const auto& rounds) {
    const auto& [on_base, on_head] = rounds;
    const double ratio = stats::net_seconds(on_head, false) / stats::net_seconds(on_base, false) *
                         static_cast<double>(base.iterations) /
                         static_cast<double>(head.iterations);
    return 1 / clear_factor < ratio && ratio < clear_factor;
  });
}

bool looks_changed(const Observation& base, const Observation& head,
                   const model::MemoryLimit& memory) {
  const auto [less, more] = std::minmax(base.warm_up_seconds, head.warm_up_seconds);
  const auto said = [](const model::SideSamples& side) {
    return std::tie(side.items, side.item_unit, side.digest, side.metadata.figure_unit,
                    side.metadata.lazy_result);
  };
  const auto base_peak = static_cast<double>(base.samples.peak_bytes);
  const auto head_peak = static_cast<double>(head.samples.peak_bytes);
  return speed_differs(base.samples, head.samples) ||
         more > (stall_factor * less) + least_stall_seconds ||
         said(base.samples) != said(head.samples) || stats::beyond(memory, base_peak, head_peak);
}

}  // namespace rlbench::observe
