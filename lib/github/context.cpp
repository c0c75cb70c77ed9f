#include "lib/github/context.hpp"

#include <cstdlib>

#include "lib/process/command.hpp"
#include "lib/text/text.hpp"

namespace rlbench::github {

std::string Context::repository_page(const std::string& name) const {
  const auto& chosen = name.empty() ? repository : name;
  return server_url.empty() || chosen.empty() ? "" : server_url + '/' + chosen;
}

Context take_context() {
  const auto environment = process::current_environment();
  const auto variable = [&](const char* name) { return process::variable(name, environment); };
  const bool inside_actions = variable("GITHUB_ACTIONS") == "true";
  if (inside_actions) {
    ::unsetenv("GITHUB_TOKEN");  // NOLINT(concurrency-mt-unsafe): the tool has one thread
  }
  return {
      .inside_actions = inside_actions,
      .event_name = variable("GITHUB_EVENT_NAME"),
      .event_path = variable("GITHUB_EVENT_PATH"),
      .repository = variable("GITHUB_REPOSITORY"),
      .server_url = text::trimmed(variable("GITHUB_SERVER_URL"), "/"),
      .api_url = text::trimmed(variable("GITHUB_API_URL"), "/"),
      .token = text::trimmed(variable("GITHUB_TOKEN"), " \r\n"),
      .sha = variable("GITHUB_SHA"),
      .ref = variable("GITHUB_REF"),
      .run_id = text::to_number<std::uint64_t>(variable("GITHUB_RUN_ID")),
      .job = variable("GITHUB_WORKFLOW") + variable("GITHUB_JOB") + variable("RLBENCH_JOB_PART"),
      .summary_file = variable("GITHUB_STEP_SUMMARY"),
      .output_file = variable("GITHUB_OUTPUT")};
}

}  // namespace rlbench::github
