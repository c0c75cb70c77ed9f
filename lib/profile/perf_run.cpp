#include "lib/profile/perf_run.hpp"
#include "lib/process/secrets.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "lib/error/error.hpp"
#include "lib/files/files.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::profile {
namespace {

files::Descriptor file_in_memory() {
  files::Descriptor file(::memfd_create("perf", MFD_CLOEXEC));
  if (!file) {
    throw os_error("hold perf's output");
  }
  return file;
}

std::string content_of(const files::Descriptor& file) {
  return files::read(fmt::format("/proc/self/fd/{}", file.get()));
}

process::Command command_for(const std::vector<std::string>& arguments) {
  process::Command command{.environment = process::without_secrets(process::current_environment())};
  const auto chosen = process::variable("RLBENCH_PERF");
  const auto program = process::find_program(chosen.empty() ? "perf" : chosen, command.environment);
  if (::access(program.c_str(), X_OK) != 0) {
    throw Error(chosen.empty() ? "perf is not on PATH" : "RLBENCH_PERF names no program",
                "install linux-perf from Debian or conda-forge, or Ubuntu's linux-tools-generic; "
                "or set RLBENCH_PERF to the path of perf");
  }
  command.arguments = {program};
  command.arguments.append_range(arguments);
  command.environment["LC_ALL"] = "C";
  command.environment["PERF_CONFIG"] = "/dev/null";
  command.environment.erase("DEBUGINFOD_URLS");  // It would ask servers about every library.
  return command;
}

/// The first of its lines that tells a cause.
std::string complaint_in(const std::string& errors) {
  for (const auto& line : text::printable_lines(errors)) {
    const auto text = line.substr(std::min(line.find_first_not_of(' '), line.size()), 200);
    if (!text.empty() && !text.ends_with(':') && !text.starts_with("Event") &&
        !text.starts_with("[ perf record: Woken")) {
      return ": " + text;
    }
  }
  return {};
}

}  // namespace

PerfRun::PerfRun(const std::vector<std::string>& arguments, int input, int channel)
    : output_(file_in_memory()),
      errors_(file_in_memory()),
      tree_(
          command_for(arguments),
          {.input = input, .output = output_.get(), .errors = errors_.get(), .channel = channel}) {}

const files::Descriptor& PerfRun::finish() {
  std::array<pollfd, 1> watched{{{.fd = exit_descriptor(), .events = POLLIN}}};
  if (!process::wait_for(watched, process::after(perf_patience_seconds)) || !tree_.end().ok()) {
    fail();
  }
  return output_;
}

std::string PerfRun::text() { return content_of(finish()); }

void PerfRun::fail() {
  std::array<pollfd, 1> watched{{{.fd = exit_descriptor(), .events = POLLIN}}};
  // It closes its descriptors a moment before it has ended.
  const bool ended = process::wait_for(watched, process::after(2));
  const auto exit = tree_.end();
  const auto errors = content_of(errors_);
  // A warning about the kernel's symbols names perf_event_paranoid too, and refuses nothing.
  constexpr std::array refusals{"perf_event_paranoid setting is", "No permission to enable",
                                "You may not have permission"};
  if (std::ranges::any_of(refusals, [&](const char* words) { return errors.contains(words); })) {
    throw Error("the kernel does not let perf sample",
                "run sudo sysctl kernel.perf_event_paranoid=1, or start a container with "
                "--cap-add PERFMON");
  }
  throw Error(fmt::format("perf {}{}", ended ? exit.describe() : "hung", complaint_in(errors)),
              "check that 'perf record true' works, with perf 5.12 or later; RLBENCH_PERF may name "
              "another perf");
}

}  // namespace rlbench::profile
