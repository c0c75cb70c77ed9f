#include "lib/text/shell.hpp"

#include <algorithm>

#include "lib/text/text.hpp"

namespace rlbench::text {
namespace {

constexpr std::string_view command_ends = "\n;&|()";
constexpr std::string_view blanks = " \t\r";

ShellWord first_word(std::string_view script) {
  ShellWord word;
  std::size_t at = 0;
  for (char quote = 0; at < script.size(); ++at) {
    const char letter = script[at];
    const bool redirects =
        letter == '&' && (word.value.ends_with('>') || word.value.ends_with('<'));
    if (letter == '\\' && quote != '\'' && at + 1 < script.size()) {
      ++at;
      word.value.append(script[at] == '\n' ? 0 : 1, script[at]);
    } else if (quote == 0 ? letter == '\'' || letter == '"' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else if (quote == 0 && !redirects &&
               (blanks.contains(letter) || command_ends.contains(letter))) {
      break;
    } else {
      word.value += letter;
    }
  }
  word.written = script.substr(0, at);
  return word;
}

}  // namespace

std::vector<std::vector<ShellWord>> shell_commands(std::string_view script) {
  std::vector<std::vector<ShellWord>> commands(1);
  while (!script.empty()) {
    std::size_t length = 1;
    if (script.starts_with('#')) {
      length = std::min(script.find('\n'), script.size());
    } else if (script.starts_with("\\\n")) {
      length = 2;
    } else if (command_ends.contains(script.front())) {
      commands.emplace_back();
    } else if (!blanks.contains(script.front())) {
      length = commands.back().emplace_back(first_word(script)).written.size();
    }
    script.remove_prefix(length);
  }
  std::erase_if(commands, [](const auto& words) { return words.empty(); });
  return commands;
}

std::string shell_word(std::string_view text) {
  return !text.empty() && is_plain(text, "_-+./:@=") ? std::string(text)
                                                     : "'" + replaced(text, "'", "'\\''") + "'";
}

}  // namespace rlbench::text
