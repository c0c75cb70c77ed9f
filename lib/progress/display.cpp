#include "lib/progress/display.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <utility>

#include "lib/text/columns.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::progress {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr auto redraw_period = 100ms;
/// Often enough to show that a CI job is alive, seldom enough to leave its log readable.
constexpr auto heartbeat_period = 15s;
constexpr std::string_view erase_line = "\r\x1b[K";

std::string duration_text(Seconds duration) {
  const auto seconds = std::lround(duration.count());
  if (seconds < 60) {
    return fmt::format("{}s", seconds);
  }
  if (seconds < 3600) {
    return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
  }
  return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
}

class Display final : public Progress {
 public:
  explicit Display(Screen screen)
      : screen_(std::move(screen)), terminal_(screen_.width().has_value()) {}
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  Display(Display&&) = delete;
  Display& operator=(Display&&) = delete;
  ~Display() override { erase(); }

  void begin(std::string_view stage) override {
    const auto& begun = stage_.emplace(Stage{.name = std::string(stage), .start = screen_.now()});
    if (terminal_) {
      show(begun);
    } else {
      print(begun.name + "...");
      shown_at_ = begun.start;
    }
  }

  void update(std::optional<double> done, std::string_view detail) override {
    if (!stage_) {
      return;
    }
    stage_->done =
        done && std::isfinite(*done) ? std::optional(std::clamp(*done, 0.0, 1.0)) : std::nullopt;
    stage_->detail = detail;
    refresh();
  }

  void refresh() override {
    if (stage_ && screen_.now() - shown_at_ >= (terminal_ ? redraw_period : heartbeat_period)) {
      show(*stage_);
    }
  }

  void finish(std::string_view outcome) override {
    if (!stage_) {
      return;
    }
    const auto elapsed = screen_.now() - stage_->start;
    print(fmt::format("{}: {}{}", stage_->name, outcome.empty() ? "done" : outcome,
                      elapsed < 1s ? "" : fmt::format(" ({})", duration_text(elapsed))));
    stage_.reset();
  }

  void note(std::string_view text) override {
    print(text);
    if (terminal_ && stage_) {
      show(*stage_);
    }
  }

 private:
  struct Stage {
    std::string name;
    std::chrono::steady_clock::time_point start;
    std::optional<double> done;
    std::string detail;
  };

  /// `bar` is the bar's width, or 0 for none.
  [[nodiscard]] std::string status(const Stage& stage, std::size_t bar) const {
    const Seconds elapsed = screen_.now() - stage.start;
    auto line = stage.name;
    const double done = stage.done.value_or(0);
    if (stage.done && bar > 0) {
      const auto filled = static_cast<std::size_t>(done * static_cast<double>(bar));
      line += fmt::format(" [{:<{}}]", std::string(filled, '='), bar);
    }
    if (stage.done) {
      line += fmt::format(" {}%", static_cast<int>(done * 100));
    }
    line += "  " + duration_text(elapsed);
    // An estimate from less than this would jump about.
    if (done >= 0.02 && done < 1 && elapsed >= 1s) {
      const Seconds left = std::max<Seconds>(elapsed * (1 - done) / done, 1s);
      line += fmt::format(", about {} left", duration_text(left));
    }
    return text::printable(stage.detail.empty() ? line : line + "  " + stage.detail);
  }

  void show(const Stage& stage) {
    shown_at_ = screen_.now();
    if (!terminal_) {
      print(status(stage, 0));
      return;
    }
    // Writing in the last column makes some terminals wrap.
    const auto width = static_cast<std::size_t>(std::max(screen_.width().value_or(80) - 1, 1));
    const auto line = status(stage, width < 60 ? 0 : std::min<std::size_t>(width / 6, 24));
    screen_.write(fmt::format("{}{}", erase_line, text::first_columns(line, width)));
    drawn_ = true;
  }

  void erase() {
    if (std::exchange(drawn_, false)) {
      screen_.write(erase_line);
    }
  }

  void print(std::string_view text) {
    erase();
    for (const auto& line : text::printable_lines(text)) {
      screen_.write(line + '\n');
    }
  }

  Screen screen_;
  bool terminal_;
  bool drawn_ = false;
  std::optional<Stage> stage_;
  std::chrono::steady_clock::time_point shown_at_;
};

}  // namespace

std::unique_ptr<Progress> on_screen(Screen screen) {
  return std::make_unique<Display>(std::move(screen));
}

std::unique_ptr<Progress> on_stderr() {
  // Progress that cannot be written is no reason to stop the work.
  return on_screen(
      {.write = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); },
       .now = [] { return std::chrono::steady_clock::now(); },
       .width = [] { return text::terminal_width(STDERR_FILENO); }});
}

}  // namespace rlbench::progress
