#include "lib/config/config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <ranges>
#include <utility>

#include "lib/config/toml.hpp"
#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"
#include "lib/files/files.hpp"
#include "lib/text/text.hpp"

namespace rlbench::config {
namespace {

using Names = std::vector<std::string>;

/// "rlbench.toml:12"
std::string where(const toml::source_region& region) {
  return fmt::format("{}:{}", region.path ? *region.path : "", region.begin.line);
}

void check_keys(const toml::table& table, const Names& known, std::string_view otherwise) {
  for (const auto& [key, value] : table) {
    if (!std::ranges::contains(known, key.str())) {
      throw Error(
          fmt::format("{}: unknown key '{}'", where(key.source()), key.str()),
          suggest(key.str(), known,
                  fmt::format("the keys here are {}{}", fmt::join(known, ", "), otherwise)));
    }
  }
}

std::string text_of(const toml::node& node, std::string_view key) {
  auto text = node.value_exact<std::string>();
  if (!text || text->empty() || text->contains('\0')) {
    throw Error(fmt::format("{}: '{}' needs some text", where(node.source()), key),
                fmt::format("write it in quotes: {} = \"...\"", key));
  }
  return *std::move(text);
}

std::optional<std::string> optional_text(const toml::table& table, std::string_view key) {
  const auto* node = table.get(key);
  if (node == nullptr || node->value_exact<std::string>() == "") {
    return std::nullopt;
  }
  return text_of(*node, key);
}

std::string required_text(const toml::table& table, std::string_view key) {
  const auto* node = table.get(key);
  if (node == nullptr) {
    throw Error(fmt::format("{}: this [[suite]] has no '{}'", where(table.source()), key),
                "every suite needs name and kind, and most kinds need run");
  }
  return text_of(*node, key);
}

/// A number as it would be typed on the command line.
std::string number_text(const toml::node& node, std::string_view key) {
  if (const auto number = node.value<double>()) {
    return fmt::format("{}", *number);
  }
  if (const auto text = node.value_exact<std::string>()) {
    return *text;
  }
  throw Error(fmt::format("{}: '{}' needs a number", where(node.source()), key),
              "write it like 5 or 2.5; put a pattern that holds dots in quotes");
}

const toml::table& table_at(const toml::table& root, std::string_view key) {
  static const toml::table empty;
  const auto* node = root.get(key);
  if (node != nullptr && !node->is_table()) {
    throw Error(fmt::format("{}: '{}' must be a table", where(node->source()), key),
                fmt::format("start it with a line [{}]", key));
  }
  return node == nullptr ? empty : *node->as_table();
}

std::string kind_of(const toml::table& table, const Names& kinds) {
  auto kind = required_text(table, "kind");
  if (!std::ranges::contains(kinds, kind)) {
    throw Error(fmt::format("{}: this version of rlbench has no kind '{}'",
                            where(table.get("kind")->source()), kind),
                suggest(kind, kinds, fmt::format("the kinds are {}", fmt::join(kinds, ", "))));
  }
  return kind;
}

bool switch_of(const toml::table& table, std::string_view key, bool otherwise) {
  const auto* node = table.get(key);
  if (node != nullptr && !node->is_boolean()) {
    throw Error(fmt::format("{}: '{}' needs true or false", where(node->source()), key),
                "write it without quotes");
  }
  return node == nullptr ? otherwise : node->value_or(otherwise);
}

/// The paths in a list, without final slashes. Only those of `share` may be absolute.
std::optional<Names> paths_of(const toml::table& table, std::string_view key) {
  const auto hint = fmt::format("list paths from the repository's root: {} = [\"bench/\"]", key);
  const auto* node = table.get(key);
  if (node == nullptr) {
    return std::nullopt;
  }
  if (!node->is_array()) {
    throw Error(fmt::format("{}: '{}' needs a list", where(node->source()), key), hint);
  }
  Names paths;
  for (const auto& element : *node->as_array()) {
    const auto text = element.value_exact<std::string>().value_or("");
    auto path = std::filesystem::path(text + "/").lexically_normal().string();
    if ((path.starts_with('/') && key != "share") || path == "/" || path == "." || path == ".." ||
        path.starts_with("../") || path.contains('\0')) {
      throw Error(fmt::format("{}: '{}' needs parts of the repository, not '{}'",
                              where(element.source()), key, text),
                  hint);
    }
    path.pop_back();
    paths.push_back(std::move(path));
  }
  return paths;
}

/// The texts in a list, none of them empty. `what` says what they are, and `example` is one.
Names texts_of(const toml::table& table, std::string_view key, std::string_view what,
               std::string_view example, bool (*is_valid)(const std::string&) = nullptr) {
  const auto* node = table.get(key);
  if (node == nullptr) {
    return {};
  }
  const auto refusal = [&] {
    return Error(fmt::format("{}: '{}' needs a list of {}", where(node->source()), key, what),
                 fmt::format("write it like {} = [\"{}\"]", key, example));
  };
  if (!node->is_array()) {
    throw refusal();
  }
  Names names;
  for (const auto& element : *node->as_array()) {
    names.push_back(element.value_exact<std::string>().value_or(""));
    if (names.back().empty() || (is_valid != nullptr && !is_valid(names.back()))) {
      throw refusal();
    }
  }
  return names;
}

std::vector<PatternThreshold> pattern_thresholds(const toml::table& table) {
  std::map<toml::source_position, PatternThreshold> by_position;
  for (const auto& [key, value] : table) {
    const auto source = where(key.source());
    by_position.emplace(key.source().begin,
                        PatternThreshold{.pattern = Pattern(std::string(key.str()), source),
                                         .pct = parse_threshold(number_text(value, key), source)});
  }
  std::vector<PatternThreshold> thresholds;
  thresholds.reserve(by_position.size());
  for (auto& [position, threshold] : by_position) {
    thresholds.push_back(std::move(threshold));
  }
  return thresholds;
}

Policy policy_of(const toml::table& root) {
  Policy policy;
  if (const auto* node = root.get("threshold")) {
    policy.threshold_pct = parse_threshold(number_text(*node, "threshold"), where(node->source()));
  }
  if (const auto* node = root.get("memory_threshold")) {
    policy.memory.threshold_pct =
        parse_percent(number_text(*node, "memory_threshold"), where(node->source()));
  }
  if (const auto* node = root.get("memory_floor_mib")) {
    policy.memory.floor_mib = node->value_or(-1.0);
    if (!std::isfinite(policy.memory.floor_mib) || policy.memory.floor_mib < 0) {
      throw Error(
          fmt::format("{}: 'memory_floor_mib' needs a number, 0 or more", where(node->source())),
          "write it like memory_floor_mib = 2");
    }
  }
  if (const auto* node = root.get("measure")) {
    const auto choice = node->value_exact<std::string>();
    if (choice != "all" && choice != "reached") {
      throw Error(fmt::format(R"({}: 'measure' must be "reached" or "all")", where(node->source())),
                  R"(write it like measure = "all")");
    }
    policy.measures_all = choice == "all";
  }
  for (auto& text : texts_of(root, "exclude", "patterns", "test_broken")) {
    policy.excluded.emplace_back(std::move(text), where(root.get("exclude")->source()));
  }
  policy.thresholds = pattern_thresholds(table_at(root, "thresholds"));
  for (const auto& [key, value] : table_at(root, "aliases")) {
    const auto new_name = policy.aliases.emplace(key.str(), text_of(value, key)).first->second;
    if (is_pattern_alias(new_name) &&
        Pattern(std::string(key), where(key.source())).groups() == 0) {
      throw Error(fmt::format("{}: '{}' has no group for '{}' to use", where(key.source()),
                              key.str(), new_name),
                  "write it like 'old/(.*)' = 'new/$1'");
    }
  }
  return policy;
}

std::optional<int> threads_of(const toml::table& table) {
  constexpr std::int64_t most_threads = 4096;
  const auto* node = table.get("threads");
  if (node == nullptr) {
    return std::nullopt;
  }
  const auto count = node->value_exact<std::int64_t>().value_or(0);
  if (count < 1 || count > most_threads) {
    throw Error(fmt::format("{}: 'threads' must be a whole number from 1 to {}",
                            where(node->source()), most_threads),
                "write it like threads = 1");
  }
  return static_cast<int>(count);
}

Names own_keys(const KindKeys& kind) {
  return text::split(fmt::format("{} {} {}", kind.texts, kind.lists, kind.paths), ' ');
}

void check_suite_keys(const toml::table& table, const Kinds& kinds) {
  Names known{"name",   "kind",    "build", "run",   "install",  "environment", "cuda_environment",
              "slice",  "isolate", "align", "share", "pass_env", "benchmarks",  "prefix",
              "threads"};
  const auto own_kind = kinds.find(table["kind"].value_or(std::string()));
  const auto own = own_kind == kinds.end() ? Names() : own_keys(own_kind->second);
  for (const auto& [name, kind] : kinds) {
    for (const auto& key : own_keys(kind)) {
      if (table.contains(key) && !std::ranges::contains(own, key)) {
        throw Error(fmt::format("{}: '{}' is for suites of kind '{}'",
                                where(table.get(key)->source()), key, name),
                    "take it out, or change the suite's kind");
      }
    }
  }
  known.append_range(own);
  check_keys(table, known, "; settings for all suites go above the first [[suite]]");
}

/// Adds what depends on the suite's kind.
void read_kind_keys(const toml::table& table, const KindKeys& kind, SuiteConfig& suite) {
  const bool by_default = !table.contains("run") && !kind.default_run.empty();
  suite.run = by_default ? std::string(kind.default_run) : required_text(table, "run");
  suite.install = by_default && !table.contains("install")
                      ? std::string(kind.default_install)
                      : optional_text(table, "install").value_or("");
  for (const auto& key : text::split(kind.texts, ' ')) {
    if (const auto value = optional_text(table, key)) {
      suite.own[key] = {*value};
    }
  }
  for (const auto& key : text::split(kind.lists, ' ')) {
    if (const auto texts = texts_of(table, key, "texts", "..."); !texts.empty()) {
      suite.own[key] = texts;
    }
  }
  for (const auto& key : text::split(kind.paths, ' ')) {
    if (const auto paths = paths_of(table, key).value_or(Names()); !paths.empty()) {
      suite.own[key] = paths;
    }
  }
  if (kind.check != nullptr) {
    kind.check(suite, where(table.source()));
  }
}

std::vector<SuiteConfig> suites_of(const toml::table& root, const Kinds& kinds) {
  const auto* node = root.get("suite");
  if (node == nullptr) {
    return {};
  }
  if (!node->is_array_of_tables()) {
    throw Error(fmt::format("{}: 'suite' must be a list of tables", where(node->source())),
                "start each suite with a line [[suite]], in double brackets");
  }
  std::vector<SuiteConfig> suites;
  for (const auto& element : *node->as_array()) {
    const auto& table = *element.as_table();
    check_suite_keys(table, kinds);
    const auto inherited = [&](std::string_view key) {
      // A suite with an environment of its own is not given the others' variant of theirs.
      return optional_text(table.contains(key) || table.contains("environment") ? table : root,
                           key);
    };
    SuiteConfig suite{
        .name = required_text(table, "name"),
        .kind = kind_of(table, {std::from_range, std::views::keys(kinds)}),
        .prefix = optional_text(table, "prefix").value_or(""),
        .build = optional_text(table, "build").value_or(""),
        .environment = inherited("environment"),
        .cuda_environment = inherited("cuda_environment"),
        .slice = switch_of(table, "slice", true),
        .isolate = switch_of(table, "isolate", false),
        .threads = threads_of(table),
        .align = switch_of(table, "align", false),
        .share = paths_of(table, "share").value_or(Names()),
        .pass_env = texts_of(table, "pass_env", "variables' names", "HF_TOKEN",
                             [](const std::string& name) { return text::is_plain(name, "_-."); }),
        .benchmarks = paths_of(table, "benchmarks")};
    read_kind_keys(table, kinds.at(suite.kind), suite);
    if (std::ranges::contains(suites, suite.name, &SuiteConfig::name)) {
      throw Error(fmt::format("{}: two suites are called '{}'", where(table.source()), suite.name),
                  "rename one of them");
    }
    suites.push_back(std::move(suite));
  }
  return suites;
}

}  // namespace

Config parse_config(std::string_view text, const std::string& source, const Kinds& kinds) {
  const auto root =
      parse_toml(text, source, "mend that line; text, and a number with a % sign, goes in quotes");
  check_keys(root,
             {"threshold", "thresholds", "memory_threshold", "memory_floor_mib", "measure",
              "exclude", "aliases", "environment", "cuda_environment", "suite"},
             "; a suite's keys go below a line [[suite]]");
  return {.policy = policy_of(root), .suites = suites_of(root, kinds)};
}

std::optional<Config> read_config(const std::optional<std::filesystem::path>& root,
                                  const Kinds& kinds) {
  if (!root || !std::filesystem::exists(*root / file_name)) {
    return std::nullopt;
  }
  return parse_config(files::read(*root / file_name), std::string(file_name), kinds);
}

std::optional<std::filesystem::path> nearby_work_tree() {
  for (auto folder = std::filesystem::current_path();; folder = folder.parent_path()) {
    if (std::error_code unreadable; std::filesystem::exists(folder / ".git", unreadable)) {
      return folder;
    }
    if (folder == folder.parent_path()) {
      return std::nullopt;
    }
  }
}

double parse_percent(std::string_view text, std::string_view source) {
  const auto number = text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0));
  const double value = text::to_number<double>(text::trimmed(number, " ")).value_or(0);
  if (!std::isfinite(value) || value <= 0) {
    throw Error(fmt::format("{}: '{}' is not a percentage above 0", source, text),
                "write it like 5, 2.5 or 2.5%");
  }
  return value;
}

double parse_threshold(std::string_view text, std::string_view source) {
  const double value = parse_percent(text, source);
  if (value >= 100) {
    throw Error(fmt::format("{}: no benchmark can lose '{}' percent of its ops", source, text),
                "use a threshold below 100 (50 means half the speed), or --fail-on never");
  }
  return value;
}

}  // namespace rlbench::config
