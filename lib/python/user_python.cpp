#include "lib/python/user_python.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "lib/error/error.hpp"
#include "lib/json/fields.hpp"
#include "lib/process/run.hpp"
#include "lib/process/secrets.hpp"
#include "lib/text/embedded.hpp"
#include "lib/text/printable.hpp"
#include "lib/text/text.hpp"

namespace rlbench::python {
namespace {

struct PipSetting {
  const char* key;
  const char* variable;
  /// What uv wants between the values of a list.
  const char* separator = " ";
};

constexpr std::array pip_settings{
    PipSetting{.key = "index-url", .variable = "UV_INDEX_URL"},
    PipSetting{.key = "extra-index-url", .variable = "UV_EXTRA_INDEX_URL"},
    PipSetting{.key = "find-links", .variable = "UV_FIND_LINKS", .separator = ","},
    PipSetting{.key = "no-index", .variable = "PIP_NO_INDEX"},
    PipSetting{.key = "trusted-host", .variable = "UV_INSECURE_HOST"},
    PipSetting{.key = "constraint", .variable = "UV_CONSTRAINT"},
    PipSetting{.key = "keyring-provider", .variable = "UV_KEYRING_PROVIDER"},
    PipSetting{.key = "cert", .variable = "SSL_CERT_FILE"},
    PipSetting{.key = "client-cert", .variable = "SSL_CLIENT_CERT"},
    PipSetting{.key = "proxy", .variable = "ALL_PROXY"}};

/// What pip is configured for. An environment that uv made has no pip, but the machine may.
std::string pip_config(const std::filesystem::path& program, const process::Environment& outer) {
  const auto environment = process::with_installer_secrets(outer);
  for (std::vector<std::string> arguments :
       {std::vector<std::string>{program, "-m", "pip"}, {process::find_program("pip3", outer)}}) {
    arguments.insert(arguments.end(), {"config", "list"});
    if (!arguments.front().empty()) {
      const auto asked =
          process::capture({.arguments = arguments, .directory = "/", .environment = environment});
      if (asked.exit.ok()) {
        return asked.output;
      }
      if (!asked.errors.contains("No module named pip")) {
        throw Error(process::Masker()("pip cannot read its configuration:" +
                                      text::quote_output(asked.output + asked.errors)),
                    "mend the file that 'pip config debug' names");
      }
    }
  }
  std::string from_variables;
  for (const auto& setting : pip_settings) {
    const auto name = "PIP_" + text::upper(text::replaced(setting.key, "-", "_"));
    from_variables +=
        fmt::format(":env:.{}='{}'\n", setting.key, process::variable(name, environment));
  }
  return from_variables;
}

UserPython ask(const std::filesystem::path& program, const process::Environment& environment) {
  const auto asked = process::capture({.arguments = script_arguments(program, "describe.py"),
                                       .directory = "/",
                                       .environment = environment});
  // A sitecustomize may print lines of its own first.
  const auto answer =
      json::Value::parse(asked.output.substr(asked.output.rfind('\n') + 1), nullptr, false);
  if (!asked.exit.ok() || !answer.is_object()) {
    throw Error(fmt::format("'{}' {}{}", program.string(), asked.exit.describe(),
                            text::quote_output(asked.errors)),
                "`install` needs Python 3.8 or later");
  }
  UserPython python{.program = program,
                    .version = answer.at("version"),
                    .sites = answer.at("sites"),
                    .uv_variables = uv_variables_for(pip_config(program, environment))};
  for (const auto& package : answer.at("packages")) {
    python.packages.try_emplace(normalised(package.at(0).get<std::string>()), package.at(1));
  }
  return python;
}

}  // namespace

bool is_environment(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return exists(folder / "pyvenv.cfg", unreadable) || exists(folder / "conda-meta", unreadable);
}

process::Environment with_user_environment(process::Environment environment,
                                           const std::filesystem::path& work_tree) {
  for (const auto& bin : {work_tree / ".venv/bin", work_tree / "venv/bin"}) {
    if (std::error_code unreadable;
        (exists(bin / "pytest", unreadable) || exists(bin / "python3", unreadable)) &&
        process::find_program("pytest", environment).empty()) {
      environment["PATH"].insert(0, bin.string() + ':');
    }
  }
  return environment;
}

const UserPython& user_python(const process::Environment& environment) {
  const auto program = process::find_program("python3", environment);
  if (program.empty()) {
    throw Error("python3 is not on PATH, and the suite's `install` needs it",
                "install Python, or activate an environment");
  }
  static std::map<process::Environment, UserPython> known;
  const auto found = known.find(environment);
  return found != known.end() ? found->second : known[environment] = ask(program, environment);
}

process::Environment uv_variables_for(std::string_view pip_config) {
  const auto lines = text::split(pip_config, '\n');
  process::Environment variables;
  // A later section overrides an earlier one.
  for (const char* section : {"global", "install", ":env:"}) {
    for (const auto& setting : pip_settings) {
      const auto start = fmt::format("{}.{}=", section, setting.key);
      for (const auto& line : lines) {
        if (line.starts_with(start) && line.size() > start.size() + 2) {
          const auto value = line.substr(start.size() + 1, line.size() - start.size() - 2);
          const auto items = text::split(text::replaced(value, "\\n", " "), ' ');
          variables[setting.variable] = fmt::to_string(fmt::join(items, setting.separator));
        }
      }
    }
  }
  return variables;
}

std::vector<std::string> script_arguments(const std::filesystem::path& program,
                                          const std::string& script) {
  // With -c, the current folder's modules would take the place of the standard ones.
  return {program, "-E", "-c",
          "import sys; sys.path[:] = filter(None, sys.path)\n" +
              std::string(text::embedded_files().at("lib/python/scripts/" + script))};
}

std::string normalised(std::string_view name) {
  const auto dashed = text::replaced(text::replaced(name, "_", "-"), ".", "-");
  return text::lower(fmt::to_string(fmt::join(text::split(dashed, '-'), "-")));
}

}  // namespace rlbench::python
