#include "lib/init/cmake_query.hpp"

#include <fmt/format.h>

#include "lib/files/files.hpp"
#include "lib/json/read.hpp"
#include "lib/process/run.hpp"
#include "lib/process/secrets.hpp"
#include "lib/text/paths.hpp"
#include "lib/text/printable.hpp"

namespace rlbench::init {
namespace {

namespace fs = std::filesystem;

// Configuring may fetch the project's dependencies.
constexpr double configure_seconds = 300;

void configure(const fs::path& source, const fs::path& build,
               const std::vector<std::string>& flags) {
  process::Command command{.arguments = {"cmake", "-S", source, "-B", build},
                           .environment = process::without_secrets(process::current_environment())};
  if (process::find_program("cmake", command.environment).empty()) {
    throw Error("cmake is not on PATH", "install it");
  }
  command.arguments.append_range(flags);
  if (const auto ran = process::capture(command, {}, {.seconds = configure_seconds});
      !ran.exit.ok()) {
    throw Error(
        process::Masker()("CMake cannot configure it here" + text::quote_output(ran.errors)),
        "install what it needs");
  }
}

CmakeProgram program_of(const json::Value& target, const fs::path& checkout, const fs::path& top) {
  CmakeProgram program{.name = json::text_at(target, "name")};
  for (const auto& source : json::at(target, "sources")) {
    const auto path = (checkout / top / json::text_at(source, "path")).lexically_normal();
    program.sources.push_back(path.lexically_relative(checkout));
  }
  // CMake gives a path in the build folder as a relative one.
  program.file = json::text_at(target.at("artifacts").at(0), "path");
  if (text::is_within(program.file, checkout)) {
    program.file = program.file.lexically_relative(checkout);
    program.in_build_folder = false;
  }
  return program;
}

}  // namespace

std::vector<CmakeProgram> query_cmake(const fs::path& checkout, const fs::path& build,
                                      const fs::path& top, const std::vector<std::string>& flags,
                                      progress::Progress& progress) {
  const auto api = build / ".cmake/api/v1";
  files::make_directories(api / "query");
  files::write_atomically(api / "query/codemodel-v2", "");
  progress.begin("Asking CMake for the project's programs");
  try {
    configure(checkout / top, build, flags);
  } catch (const Error&) {
    progress.finish("failed");
    throw;
  }
  progress.finish("done");
  const auto reply = [&](const json::Value& reference) {
    return json::read(api / "reply" / json::text_at(reference, "jsonFile"));
  };
  std::vector<CmakeProgram> programs;
  for (const auto& entry : fs::directory_iterator(api / "reply")) {
    if (!entry.path().filename().string().starts_with("index-")) {
      continue;
    }
    const auto model = reply(json::at(json::read(entry.path()), "reply/codemodel-v2"));
    for (const auto& reference : model.at("configurations").at(0).at("targets")) {
      if (const auto target = reply(reference); json::text_at(target, "type") == "EXECUTABLE") {
        programs.push_back(program_of(target, checkout, top));
      }
    }
  }
  return programs;
}

}  // namespace rlbench::init
