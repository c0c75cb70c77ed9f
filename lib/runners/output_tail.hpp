#pragma once

#include <cstddef>
#include <string>

#include "lib/process/tree.hpp"

namespace rlbench::runners {

/// Takes in what a benchmark prints, and keeps only the end.
class OutputTail {
 public:
  /// `transcript`, if given, gets all of it as well.
  explicit OutputTail(std::string* transcript = nullptr);

  /// The descriptor for the benchmark's stdout and stderr.
  [[nodiscard]] int write_end() const { return pipe_.write.get(); }
  /// Readable when `drain` has work to do.
  [[nodiscard]] int read_end() const { return pipe_.read.get(); }

  /// Reads what has arrived. Throws Failure when there has been a flood since `restart_count`.
  void drain();
  void restart_count() { counted_ = 0; }

  /// The last lines.
  [[nodiscard]] std::string text();

 private:
  void read_some();

  process::Pipe pipe_;
  std::string* transcript_;
  std::string tail_;
  std::size_t counted_ = 0;
};

}  // namespace rlbench::runners
