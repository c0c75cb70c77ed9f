#include "lib/profile/trace.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <functional>
#include <ranges>

namespace rlbench::profile {
namespace {

constexpr auto npos = std::string_view::npos;

void skip_spaces(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

bool take(std::string_view& text, std::string_view start) {
  skip_spaces(text);
  const bool found = text.starts_with(start);
  text.remove_prefix(found ? start.size() : 0);
  return found;
}

template <std::integral Number>
bool take(std::string_view& text, Number& number, int base = 10) {
  skip_spaces(text);
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number, base);
  text = {end, text.end()};
  return failure == std::errc{};
}

/// From "symbol (/path)". Either may hold spaces and brackets.
Frame parse_frame(std::string_view text) {
  const auto split = std::max(text.rfind(" (/") + 1, text.rfind(" ([") + 1);
  if (split == 0 || !text.ends_with(')')) {
    return frame_of(text, "[unknown]");
  }
  return frame_of(text.substr(0, split - 1), text.substr(split + 1, text.size() - split - 2));
}

bool is_entry_point(const Frame& frame) {
  return !frame.python && (frame.name == "main" || frame.name == "start_thread");
}

/// From perf's order, innermost first.
void put_in_order(Stack& stack) {
  // How far perf unwinds past these differs between processes, which would split one tree in two.
  if (const auto entry = std::ranges::find_if(stack, is_entry_point); entry != stack.end()) {
    stack.erase(std::next(entry), stack.end());
  }
  if (const auto python = std::ranges::find(stack, true, &Frame::python);
      python != stack.end() && python != stack.begin()) {
    // A Python function's frame is a stub that calls the interpreter.
    const auto interpreter = std::prev(python)->object;
    std::erase_if(stack,
                  [&](const Frame& frame) { return !frame.python && frame.object == interpreter; });
  }
  if (stack.empty()) {
    stack.push_back(frame_of("", "[unknown]"));
  }
  stack.resize(std::min(stack.size(), deepest_stack));
  std::ranges::reverse(stack);
}

/// A line that starts with a process and a time. Returns whether it opens a sample.
bool parse_record(std::string_view line, Trace& trace) {
  pid_t process = 0;
  std::uint32_t seconds = 0;
  std::uint32_t nanoseconds = 0;
  if (!take(line, process) || !take(line, seconds) || !take(line, ".") ||
      !take(line, nanoseconds) || !take(line, ":")) {
    return false;
  }
  if (line.find_first_not_of(' ') == npos) {
    const auto time = std::chrono::seconds(seconds) + std::chrono::nanoseconds(nanoseconds);
    trace.samples.push_back({.process = process, .time = process::Clock::time_point(time)});
    return true;
  }
  pid_t child = 0;
  pid_t thread = 0;
  pid_t parent = 0;
  std::uint32_t lost = 0;
  if (take(line, "PERF_RECORD_FORK(") && take(line, child) && take(line, ":") &&
      take(line, thread) && take(line, "):(") && take(line, parent) && child != parent) {
    trace.parents[child] = parent;
  } else if (take(line, "PERF_RECORD_LOST lost") && take(line, lost)) {
    trace.lost += lost;
  }
  return false;
}

bool descends(const Trace& trace, pid_t process, pid_t ancestor) {
  // Reused numbers can form a cycle.
  for (std::size_t step = 0; process != ancestor; ++step) {
    const auto found = trace.parents.find(process);
    if (found == trace.parents.end() || step == trace.parents.size()) {
      return false;
    }
    process = found->second;
  }
  return true;
}

}  // namespace

Trace parse_script(std::string_view text) {
  Trace trace;
  std::map<std::string_view, Frame> known;
  bool in_sample = false;
  for (const auto piece : std::views::split(text, '\n')) {
    std::string_view line(piece);
    if (!line.starts_with('\t')) {
      in_sample = parse_record(line, trace);
    } else if (std::uint64_t address = 0; in_sample && take(line, address, 16)) {
      skip_spaces(line);
      const auto [entry, is_new] = known.try_emplace(line);
      if (is_new) {
        entry->second = parse_frame(line);
      }
      trace.samples.back().stack.push_back(entry->second);
    }
  }
  for (auto& sample : trace.samples) {
    put_in_order(sample.stack);
  }
  return trace;
}

double total_of(const Counts& counts) {
  return static_cast<double>(
      std::ranges::fold_left(std::views::values(counts), std::int64_t{0}, std::plus{}));
}

Counts count_within(const Trace& trace, std::span<const Window> rounds) {
  Counts counts;
  for (const auto& sample : trace.samples) {
    const auto round = std::ranges::lower_bound(rounds, sample.time, {}, &Window::end);
    if (round != rounds.end() && round->begin <= sample.time &&
        descends(trace, sample.process, round->leader)) {
      ++counts[sample.stack];
    }
  }
  return counts;
}

}  // namespace rlbench::profile
