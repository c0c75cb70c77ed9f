#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "lib/progress/progress.hpp"

namespace rlbench::progress {

/// Where and when progress is shown.
struct Screen {
  std::function<void(std::string_view)> write;
  std::function<std::chrono::steady_clock::time_point()> now;
  /// The terminal's width, or nothing for a log. It is asked before each redraw.
  std::function<std::optional<int>()> width;
};

/// On a terminal, one line redrawn in place. Otherwise plain lines, with an occasional heartbeat.
[[nodiscard]] std::unique_ptr<Progress> on_screen(Screen screen);

[[nodiscard]] std::unique_ptr<Progress> on_stderr();

}  // namespace rlbench::progress
