#include "lib/suite/suite.hpp"

#include <fmt/format.h>

namespace rlbench::suite {

Failure RunOptions::timed_out(std::string_view what, const std::string& output) const {
  return Failure(fmt::format("timed out: {} took over {:g} s (raise --timeout if that is expected)",
                             what, timeout_seconds),
                 output);
}

}  // namespace rlbench::suite
