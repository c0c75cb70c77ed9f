#include "lib/init/templates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "lib/error/error.hpp"
#include "lib/text/text.hpp"

namespace rlbench::init {
namespace {

constexpr std::string_view config_start =
    "# The loss of speed, in percent, that is a regression.\n"
    "threshold = 5\n";

constexpr std::string_view command_template = R"(
# One benchmark, whose round is one run of `run`. Both commands go to bash in a revision's checkout.
# [[suite]]
# name = "work"
# kind = "command"
# build = 'cc -O2 work.c -o "$RLBENCH_BUILD_DIR/work"'
# run = '"$RLBENCH_BUILD_DIR/work"'
# align = true
)";

constexpr std::string_view workflow_start = R"(name: Benchmarks
on:
  pull_request:
    # The label accept-slowdown changes the verdict. Other labels reuse it, without measuring.
    types: [opened, reopened, synchronize, labeled, unlabeled]
  # A push only builds. Pull requests then find their base in the cache.
  push:
    branches: [BRANCHES]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}
jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
)";

constexpr std::string_view action_inputs = R"(        with:
          command: ${{ github.event_name == 'push' && 'build' || 'compare' }}
          reuse-verdict: true
)";

std::string table_text(const DetectedSuite& suite, const std::string& prefix) {
  std::string text = "[[suite]]\n";
  for (const auto& [key, value] : {std::pair{"name", suite.name},
                                   {"kind", suite.kind},
                                   {"prefix", prefix},
                                   {"install", suite.install},
                                   {"build", suite.build},
                                   {"run", suite.run},
                                   {"rate", suite.rate}}) {
    text += value.empty() ? "" : fmt::format("{} = {}\n", key, toml_text(value));
  }
  auto lists = suite.lists;
  if (!suite.benchmarks.empty()) {
    lists["benchmarks"] = suite.benchmarks;
  }
  for (auto& [key, paths] : lists) {
    std::ranges::transform(paths, paths.begin(), toml_text);
    text += fmt::format("{} = [{}]\n", key, fmt::join(paths, ", "));
  }
  if (const auto& threads = suite.threads) {
    text += fmt::format("threads = {}\n", *threads);
  }
  return text + (suite.compiled ? "align = true\n" : "");
}

/// With backslashes rather than quotes, inside which GitHub would still expand ${{ }}.
std::string workflow_word(const std::string& word) {
  return text::escaped(word, R"( !"#$&'()*;<>?[\]`{|}~)");
}

void check_action(const std::string& action) {
  const auto slash = action.find('/');
  const auto at = action.find('@');
  if (!text::is_plain(action, "_-./@") || std::ranges::count(action, '@') != 1 ||
      std::isalnum(static_cast<unsigned char>(action.front())) == 0 || slash >= at - 1 ||
      action.ends_with('@')) {
    throw Error(fmt::format("--action '{}' is not a repository and a revision", action),
                fmt::format("write it like {}", placeholder_action));
  }
}

}  // namespace

std::string toml_text(const std::string& text) {
  if (text.contains('\n')) {
    return text.contains("'''") ? fmt::format("\"\"\"\n{}\n\"\"\"", text::escaped(text, R"(\")"))
                                : fmt::format("'''\n{}\n'''", text);
  }
  return text.find_first_of(R"(\")") != std::string::npos && !text.contains('\'')
             ? fmt::format("'{}'", text)
             : fmt::format("\"{}\"", text::escaped(text, R"(\")"));
}

std::string suite_text(const DetectedSuite& suite, const DetectedConfig& detected) {
  // Separate programs are free to give their benchmarks equal names.
  const auto programs = std::ranges::count(detected.suites, true, &DetectedSuite::compiled);
  return table_text(suite, suite.compiled && programs > 1 ? suite.name + "::" : "");
}

std::string config_text(const DetectedConfig& detected) {
  std::string text(config_start);
  for (const auto& suite : detected.suites) {
    text += '\n' + suite_text(suite, detected);
  }
  for (const auto& suite : detected.offers) {
    text += '\n';
    for (const auto& line : text::split(table_text(suite, ""), '\n')) {
      text += fmt::format("# {}\n", line);
    }
  }
  return text.append(detected.suites.empty() && detected.offers.empty() ? command_template : "");
}

std::string workflow_text(const DetectedConfig& detected, const std::string& action,
                          const std::string& default_branch) {
  check_action(action);
  const bool is_known = !default_branch.empty() && text::is_plain(default_branch, "_-./");
  auto text = text::replaced(workflow_start, "BRANCHES",
                             is_known ? '"' + default_branch + '"' : "main, master");
  for (const auto& [uses, input] : detected.toolchains) {
    text += fmt::format("      - uses: {}\n        with:\n          {}\n", uses, input);
  }
  text += detected.installs.empty() ? "" : "      - run: |\n";
  for (auto words : detected.installs) {
    std::ranges::transform(words, words.begin(), workflow_word);
    text += fmt::format("          {}\n", fmt::join(words, " "));
  }
  return text + fmt::format("      - uses: {}\n{}", action, action_inputs);
}

}  // namespace rlbench::init
