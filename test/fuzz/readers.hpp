#pragma once

// Each function gives arbitrary bytes to one reader, and says whether they were accepted. It throws
// when the reader breaks a promise: a refusal names the file, and what is accepted can be used.

#include <string>

namespace rlbench::fuzz {

bool read_results(const std::string& bytes);
bool read_go_output(const std::string& bytes);
bool read_figures(const std::string& bytes);
bool read_history(const std::string& bytes);
bool read_reply(const std::string& bytes);
bool read_comparison(const std::string& bytes);

}  // namespace rlbench::fuzz
