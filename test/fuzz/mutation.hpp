#pragma once

#include <random>
#include <string>

namespace rlbench::fuzz {

/// `text` with a few changes. Most replace one JSON value or key, which keeps the syntax and so
/// reaches past the parser; the others work on bytes.
[[nodiscard]] std::string mutated(std::string text, std::mt19937_64& random);

}  // namespace rlbench::fuzz
