#include "lib/suite/google_program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <utility>

#include "lib/suite/output_tail.hpp"

namespace rlbench::suite::google {
namespace {

using Lines = std::vector<std::string_view>;

// Room for 100,000 long names.
constexpr std::size_t longest_listing = std::size_t{16} << 20U;
constexpr const char* no_name = "^$";

struct Printed {
  process::Exit exit;
  std::string output;
  /// Their end.
  std::string errors;

  [[nodiscard]] bool says(std::string_view text) const {
    return output.contains(text) || errors.contains(text);
  }
  [[nodiscard]] std::string tail() const {
    return output.substr(output.size() - std::min<std::size_t>(output.size(), 1000)) + errors;
  }
};

Printed list(const process::Command& command, Flags flags, const Conditions& conditions) {
  // Even a listing empties the file that the user's --benchmark_out names.
  flags.insert({{"list_tests", "true"}, {"format", "console"}, {"out", "/dev/null"}});
  auto pipe = process::make_pipe();
  OutputTail errors;
  process::Tree tree(with_flags(command, flags),
                     {.output = pipe.write.get(), .errors = errors.write_end()});
  pipe.write.close();
  const auto deadline = process::after(conditions.timeout_seconds);
  std::string output;
  std::array<char, 16384> buffer{};
  for (bool running = true; running || pipe.read;) {
    std::array<pollfd, 3> watched{{{.fd = pipe.read.get(), .events = POLLIN},
                                   {.fd = running ? tree.exit_descriptor() : -1, .events = POLLIN},
                                   {.fd = errors.read_end(), .events = POLLIN}}};
    process::wait_for(watched, deadline);
    errors.drain();
    if (watched[0].revents != 0) {
      const ssize_t count = ::read(pipe.read.get(), buffer.data(), buffer.size());
      output.append(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
      if (count == 0) {
        pipe.read.close();
      }
    }
    if (watched[1].revents != 0) {
      tree.end();  // That closes the pipe in what it left running.
      running = false;
    }
    if (output.size() > longest_listing) {
      throw Failure("printed over 16 MiB in place of its names", errors.text());
    }
    if (process::Clock::now() >= deadline) {
      throw Failure(timed_out("set-up", conditions), errors.text());
    }
  }
  return {.exit = tree.end(), .output = std::move(output), .errors = errors.text()};
}

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

/// A print that does not end its line runs into the first name, or in `bare` into the next print.
/// Returns how long it is, and leaves only that next print in `bare`.
std::size_t unglue(std::string_view first, std::string_view& bare, const Lines& listing) {
  if (std::ranges::contains(listing, bare)) {
    return 0;
  }
  for (std::size_t size = 1; size <= bare.size() && first.starts_with(bare.substr(0, size));
       ++size) {
    if (size == bare.size() || std::ranges::contains(listing, bare.substr(size))) {
      bare.remove_prefix(size);
      return size;
    }
  }
  return 0;
}

}  // namespace

process::Command with_flags(process::Command command, const Flags& flags) {
  auto& script = command.arguments.back();
  if (!script.contains("$@")) {
    script.erase(script.find_last_not_of("; \t\r\n") + 1);
    script += " \"$@\"";
  }
  command.arguments.emplace_back("sh");
  for (const auto& [name, value] : flags) {
    command.arguments.push_back(fmt::format("--benchmark_{}={}", name, value));
    auto variable = "BENCHMARK_" + name;
    std::ranges::transform(variable, variable.begin(),
                           [](char letter) { return static_cast<char>(std::toupper(letter)); });
    command.environment[variable] = value;
  }
  return command;
}

std::string filter_for(std::string_view name) {
  // In an extended regular expression, a backslash before any other character is an error.
  constexpr std::string_view special = R"(.[\()*+?{|^$)";
  std::string filter = "^";
  for (const char character : name) {
    filter.append(special.contains(character) ? 1 : 0, '\\').push_back(character);
  }
  return filter + '$';
}

std::vector<std::string> names_in(std::string_view listing, std::string_view bare,
                                  std::string_view again) {
  const auto lines = lines_of(listing);
  const auto second = lines_of(again);
  const std::set<std::string_view> steady(second.begin(), second.end());
  auto others = lines_of(bare);
  std::size_t first = 0;
  while (first < std::min(lines.size(), others.size()) &&
         (lines[first] == others[first] || !steady.contains(lines[first]))) {
    ++first;
  }
  const auto glued = first < std::min(lines.size(), others.size())
                         ? unglue(lines[first], others[first], lines)
                         : 0;
  std::multiset<std::string_view> prints(others.begin(), others.end());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (const auto print = prints.find(lines[i]); print != prints.end()) {
      prints.erase(print);
    } else if (steady.contains(lines[i]) && !lines[i].empty()) {
      names.emplace_back(lines[i].substr(i == first ? glued : 0));
    }
  }
  if (std::ssize(names) < std::ranges::count(listing, '\n') - std::ranges::count(bare, '\n')) {
    throw Failure("its names cannot be told from what else it prints; print that to stderr",
                  std::string(listing.substr(0, 1000)));
  }
  return names;
}

std::vector<std::string> list_names(const process::Command& command, const Conditions& conditions) {
  const auto listing = list(command, {}, conditions);
  // Some programs count it as an error that no benchmark ran.
  constexpr auto none_matched = "Failed to match any benchmarks";
  if (listing.says(none_matched)) {
    return {};
  }
  if (!listing.exit.ok()) {
    throw Failure(listing.exit.describe(), listing.tail());
  }
  const auto bare = list(command, {{"filter", no_name}}, conditions);
  auto names =
      names_in(listing.output, bare.output,
               bare.output.empty() ? listing.output : list(command, {}, conditions).output);
  if (names.empty()) {
    throw Unfit("it lists no benchmarks when given --benchmark_list_tests=true",
                "`run` must start a Google Benchmark program that heeds --benchmark_filter, and "
                "leave its stdout alone; if that is not its last command, put \"$@\" after it");
  }
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

bool takes_counts(const process::Command& command, const Conditions& conditions) {
  const auto answer = list(command, {{"min_time", "1x"}}, conditions);
  return answer.exit.ok() && !answer.says("is expected to be a double");
}

}  // namespace rlbench::suite::google
