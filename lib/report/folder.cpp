#include "lib/report/folder.hpp"

#include <charconv>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <ranges>

#include "lib/files/files.hpp"
#include "lib/report/comparison_json.hpp"

namespace rlbench::report {
namespace {

using Json = nlohmann::ordered_json;

std::string_view variable(const char* name) {
  const char* value = ::secure_getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<std::uint64_t> pull_request_number(const Json& event) {
  if (const Json::json_pointer number("/pull_request/number");
      event.contains(number) && event.at(number).is_number_unsigned()) {
    return event.at(number).get<std::uint64_t>();
  }
  constexpr std::string_view prefix = "refs/pull/";
  auto ref = variable("GITHUB_REF");
  if (!ref.starts_with(prefix)) {
    return std::nullopt;
  }
  ref.remove_prefix(prefix.size());
  return whole_number(ref.substr(0, ref.find('/')));
}

std::string metadata_json(const compare::Comparison& comparison) {
  const auto text = files::try_read(variable("GITHUB_EVENT_PATH")).value_or("");
  const auto event = Json::parse(text, nullptr, false);
  Json metadata{{"device", comparison.device},
                {"pr_number", pull_request_number(event)},
                {"base_sha", comparison.sha.base},
                {"head_sha", comparison.sha.head},
                {"run_id", whole_number(variable("GITHUB_RUN_ID"))}};
  // Actions checks out a merge of its own making, which stands for the pull request's head.
  if (const Json::json_pointer head("/pull_request/head/sha");
      event.contains(head) &&
      (!comparison.sha.head || *comparison.sha.head == variable("GITHUB_SHA"))) {
    metadata["pr_head_sha"] = event.at(head);
  }
  return metadata.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace

void write_folder(const std::filesystem::path& directory, const compare::Comparison& comparison,
                  const compare::Sides<std::string>& result_files, const Layout& layout) {
  const auto metadata = metadata_json(comparison);
  const auto report = markdown(comparison, layout);
  const auto verdicts = comparison_json(comparison);
  const std::array<std::string_view, output_names.size()> contents{
      result_files.base, result_files.head, metadata, report, verdicts};
  files::make_directories(directory);
  for (const auto& [name, content] : std::views::zip(output_names, contents)) {
    files::write_atomically(directory / name, content);
    // From the first new file on, an earlier run's verdicts no longer describe the folder.
    if (name == output_names.front()) {
      std::error_code absent;
      std::filesystem::remove(directory / output_names.back(), absent);
      std::filesystem::remove(directory / set_aside_name, absent);
    }
  }
}

void set_verdicts_aside(const std::filesystem::path& directory) {
  std::error_code absent;
  std::filesystem::rename(directory / output_names.back(), directory / set_aside_name, absent);
}

}  // namespace rlbench::report
