#include "lib/progress/logged_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <memory>

#include "lib/error/error.hpp"
#include "lib/process/run.hpp"
#include "lib/process/secrets.hpp"

namespace rlbench::progress {
namespace {

constexpr std::size_t longest_tail = std::size_t{64} << 10U;
// A build that prints without end must not fill the disk.
constexpr std::size_t longest_log = std::size_t{64} << 20U;

std::optional<unsigned> take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  unsigned number = 0;
  const char* const end = std::to_address(text.end());
  const auto [rest, failure] = std::from_chars(std::to_address(text.begin()), end, number);
  text = {rest, end};
  return failure == std::errc() ? std::optional(number) : std::nullopt;
}

/// Finds the progress in output that arrives in pieces.
class Steps {
 public:
  void read(std::string_view text, Progress& progress) {
    for (const char letter : text) {
      if (letter == '\n' || letter == '\r') {
        end_line(progress);
      } else if (line_.size() < longest_prefix) {
        line_ += letter;
      }
    }
    progress.update(done_, count_);
  }

 private:
  static constexpr std::size_t longest_prefix = 32;

  void end_line(Progress& progress) {
    if (const auto share = share_done(line_)) {
      done_ = share;
      const auto count = line_.substr(1, line_.find_first_not_of("0123456789/", 1) - 1);
      count_ = count.contains('/') ? count : "";
    } else if (line_.starts_with("Waiting for another run")) {  // From scripts/environment.
      progress.note("Waiting for another run to finish its set-up");
    }
    line_.clear();
  }

  std::string line_;
  std::optional<double> done_;
  std::string count_;
};

}  // namespace

bool LoggedRun::disk_full() const {
  return tail.contains("No space left on device") || tail.contains("Disk quota exceeded");
}

std::optional<double> share_done(std::string_view line) {
  if (!line.starts_with('[')) {
    return std::nullopt;
  }
  line.remove_prefix(1);
  const auto done = take_number(line);
  std::optional<unsigned> all;
  if (line.starts_with("%]")) {
    all = 100;
  } else if (line.starts_with('/')) {
    line.remove_prefix(1);
    all = take_number(line);
  }
  if (!done || !all || *all == 0 || *done > *all) {
    return std::nullopt;
  }
  return static_cast<double>(*done) / *all;
}

LoggedRun run_logged(const process::Command& command, const std::filesystem::path& log,
                     Progress& progress) {
  std::ofstream file(log.empty() ? "/dev/null" : log, std::ios::app);
  const auto action = fmt::format("write '{}'", log.string());
  const auto write = [&](std::string_view text) {
    if (!(file << text << std::flush)) {
      throw os_error(action);
    }
  };
  LoggedRun ran;
  std::size_t printed = 0;
  Steps steps;
  const auto keep = [&](const std::string& text) {
    if (printed <= longest_log) {
      write(text);
    }
    printed += text.size();
    ran.tail += text;
    if (ran.tail.size() > 2 * longest_tail) {
      ran.tail.erase(0, ran.tail.size() - longest_tail);
    }
  };
  // The log stays in the cache, which a workflow may save for other jobs to restore.
  process::MaskedStream masked;
  ran.exit = process::stream(command, [&](std::string_view text) {
    keep(masked.add(text));
    steps.read(text, progress);
  });
  keep(masked.finish());
  if (printed > longest_log) {
    write("\n[rlbench: the output is too long to keep; this is its end]\n" + ran.tail);
  }
  return ran;
}

}  // namespace rlbench::progress
