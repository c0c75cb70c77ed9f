#include "lib/profile/sampler.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/text/text.hpp"

namespace rlbench::profile {
namespace {

using Words = std::vector<std::string>;

constexpr double usual_cycles_per_second = 3e9;
constexpr double trial_period_seconds = 0.0005;

/// For each core. A larger buffer loses fewer samples while perf waits for a core, but beyond the
/// first 512 KiB it counts as locked memory.
rlim_t buffer_kib() {
  rlimit locked{};
  ::getrlimit(RLIMIT_MEMLOCK, &locked);
  const auto cores = static_cast<rlim_t>(std::max(::sysconf(_SC_NPROCESSORS_ONLN), 1L));
  return std::bit_floor(std::clamp<rlim_t>(locked.rlim_cur / 1024 / 2 / cores, 512, 8192));
}

Words record_words(const PerfEvent& event, double period_seconds, const Words& target) {
  const auto period = std::llround(period_seconds * (event.cycles ? usual_cycles_per_second : 1e9));
  Words words{"record", "--event=" + event.name(), fmt::format("--count={}", period),
              // Each sample copies the top of the stack, so programs need no frame pointers.
              "--call-graph=dwarf,16384", "--clockid=CLOCK_MONOTONIC",
              fmt::format("--mmap-pages={}K", buffer_kib()), "--max-size=1G", "--no-buildid",
              "--no-buildid-cache", "--no-bpf-event",
              fmt::format("--output={}", PerfRun::output_path)};
  if (!event.kernel_stacks) {
    words.emplace_back("--user-callchains");
  }
  words.append_range(target);
  return words;
}

Trace trace_of(const files::Descriptor& data) {
  // Finding inlined functions would start addr2line for each library, and take minutes.
  return parse_script(
      PerfRun({"script", "--input", PerfRun::input_path, "--fields=pid,time,ip,sym,dso", "--ns",
               "--no-inline", "--show-task-events", "--show-lost-events"},
              data.get())
          .text());
}

/// Fills in the counters. Returns whether they are what was asked for, and work.
bool try_out(PerfEvent& event) {
  PerfRun record(
      record_words(event, trial_period_seconds,
                   {"--", "sh", "-c", "i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done"}));
  const auto& data = record.finish();
  const auto listed = PerfRun({"evlist", "--input", PerfRun::input_path}, data.get()).text();
  event.counters = text::split(listed, '\n');
  // Without counters perf takes a clock unasked, and some virtual machines' counters never fire.
  std::erase_if(event.counters,
                [&](const std::string& name) { return !name.contains(event.name()); });
  return !event.counters.empty() && !trace_of(data).samples.empty();
}

bool works(PerfEvent& event) {
  try {
    return try_out(event);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool PerfEvent::sees_kernel() const {
  return std::ranges::none_of(counters, [](const std::string& counter) {
    return counter.ends_with(":u") || counter.ends_with("/u");
  });
}

PerfEvent choose_event() {
  PerfEvent clock;
  if (!works(clock)) {
    clock.kernel_stacks = false;
    if (!try_out(clock)) {
      throw Error("perf takes no samples on this machine",
                  "check that 'perf record -e cpu-clock' does; RLBENCH_PERF may name another perf");
    }
  }
  PerfEvent counter{.cycles = true, .kernel_stacks = clock.kernel_stacks};
  return works(counter) ? counter : clock;
}

Sampler::Sampler(PerfEvent event, double period_seconds)
    : event_(std::move(event)),
      record_(record_words(event_, period_seconds,
                           {fmt::format("--pid={}", ::getpid()), "--delay=-1",
                            fmt::format("--control=fd:0,{}", process::channel_number)}),
              orders_.read.get(), replies_.write.get()) {
  orders_.read.close();
  replies_.write.close();
  // This also starts the event that notes processes and libraries. perf leaves that to each exec,
  // which fails for later children once the kernel has swapped our events with one child's.
  tell("enable");
  switch_to(false);
}

void Sampler::switch_to(bool on) {
  if (std::exchange(on_, on) != on) {
    // By name, so that perf goes on noting new processes and the libraries that they load.
    for (const auto& counter : event_.counters) {
      tell(fmt::format("{} {}", on ? "enable" : "disable", counter));
    }
  }
}

Trace Sampler::finish() {
  tell("stop");
  return trace_of(record_.finish());
}

void Sampler::tell(const std::string& order) {
  const auto line = order + '\n';
  std::array<pollfd, 2> watched{{{.fd = replies_.read.get(), .events = POLLIN},
                                 {.fd = record_.exit_descriptor(), .events = POLLIN}}};
  std::array<char, 16> reply{};
  if (::write(orders_.write.get(), line.data(), line.size()) != std::ssize(line) ||
      !process::wait_for(watched, process::after(perf_patience_seconds)) ||
      watched[0].revents == 0 || ::read(replies_.read.get(), reply.data(), reply.size()) <= 0) {
    record_.fail();
  }
}

}  // namespace rlbench::profile
