#include "lib/python/pytest_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <system_error>
#include <utility>

#include "lib/python/user_python.hpp"
#include "lib/text/shell.hpp"
#include "lib/text/text.hpp"

namespace rlbench::python {
namespace {

namespace fs = std::filesystem;

/// The options of pytest and its usual plugins whose value could be the name of a file or a folder.
constexpr std::string_view options_with_values =
    "-c -k -m -o -p --basetemp --benchmark-histogram --benchmark-json --benchmark-storage "
    "--confcutdir --config-file --cov --cov-config --deselect --ignore --ignore-glob --junit-xml "
    "--junitxml --log-file --rootdir < > >> 2>";

std::string adapt_path(std::string_view word, const PytestFolders& folders) {
  const bool quoted = word.starts_with('"');
  auto path = word.substr(quoted ? 1 : 0);
  // After a `cd`, the way back up leads to the root.
  while (path.starts_with("./") || path.starts_with("../")) {
    path.remove_prefix(path.find('/') + 1);
  }
  const auto bin = path.find("/bin");
  const fs::path folder = path.substr(0, bin);
  if (bin == std::string_view::npos || folder.empty() || folder.is_absolute() ||
      !is_environment(folders.work_tree / folder) || is_environment(folders.checkout / folder)) {
    return std::string(word);
  }
  return fmt::format("\"$RLBENCH_WORK_TREE{}/{}", quoted ? "" : "\"", path);
}

/// Adapts each path of a word such as NAME=path:path.
std::string adapt_word(std::string_view word, const PytestFolders& folders) {
  std::string adapted;
  while (!word.empty()) {
    const auto piece = word.substr(0, word.find_first_of("=:"));
    const auto end = word.substr(piece.size(), 1);
    adapted.append(adapt_path(piece, folders)).append(end);
    adapted += piece == "PYTHONPATH" && end == "=" ? "\"$RLBENCH_PYTHON_HOOKS\":" : "";
    word.remove_prefix(piece.size() + end.size());
  }
  return adapted;
}

bool starts_pytest(const text::ShellWord& word) {
  const auto name = word.value.substr(word.value.rfind('/') + 1);
  return name == "pytest" || name == "py.test" || name == "pytest-3" || name == "-mpytest";
}

std::vector<std::string> paths_among(std::span<const text::ShellWord> arguments,
                                     const fs::path& folder) {
  const auto with_values = text::split(options_with_values, ' ');
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto& word = arguments[i].value;
    if (word == "--pyargs") {
      return {};
    }
    if (std::ranges::contains(with_values, word)) {
      ++i;
    } else if (!word.empty() && !word.starts_with('-')) {
      auto path = (folder / word.substr(0, word.find("::")) / "").lexically_normal().string();
      if (!path.ends_with('/') || path.starts_with("../") || path.starts_with('/') ||
          path.find_first_of("$`") != std::string::npos) {
        return {};
      }
      path.pop_back();
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): a quoted word may be a script for another shell
std::string adapt_script(std::string_view run, const PytestFolders& folders) {
  std::string script;
  const auto* copied = run.begin();
  for (const auto& words : text::shell_commands(run)) {
    for (const auto& [written, value] : words) {
      script.append(copied, written.begin());
      copied = written.end();
      if (const char quote = written.front();
          value.contains(' ') && (quote == '"' || quote == '\'') && written.ends_with(quote)) {
        script += quote + adapt_script(written.substr(1, written.size() - 2), folders) + quote;
      } else {
        script += adapt_word(written, folders);
      }
    }
  }
  return script.append(copied, run.end());
}

std::vector<std::string> pytest_paths(std::string_view run) {
  fs::path folder;
  std::vector<std::string> paths;
  for (const auto& words : text::shell_commands(run)) {
    if (words.size() == 2 && words.front().value == "cd") {
      folder /= words.back().value;
    } else if (const auto start = std::ranges::find_if(words, starts_pytest);
               start != words.end()) {
      // The last counts: an earlier one may only install it.
      paths = paths_among({start + 1, words.end()}, folder);
    }
  }
  return paths;
}

}  // namespace rlbench::python
