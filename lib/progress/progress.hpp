#pragma once

// In: what long work says about how far it is. Out, through display.hpp: one line on a terminal, or
// plain lines in a log.

#include <optional>
#include <string_view>

namespace rlbench::progress {

/// Where long work says how far it is. One stage is under way at a time. This base shows nothing.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(Progress&&) = delete;
  virtual ~Progress() = default;

  /// Starts a stage, such as "Building base (1a2b3c4)".
  virtual void begin(std::string_view /*stage*/) {}

  /// The share done, from 0 to 1, when known; the time left is estimated from it. Cheap enough to
  /// call many times a second.
  virtual void update(std::optional<double> /*done*/, std::string_view /*detail*/) {}

  /// Shows that the stage is still under way, if it has been silent for a while.
  virtual void refresh() {}

  /// Ends the stage with a line that stays, such as "cached".
  virtual void finish(std::string_view /*outcome*/) {}

  /// A line that stays, at any time.
  virtual void note(std::string_view /*text*/) {}
};

}  // namespace rlbench::progress
