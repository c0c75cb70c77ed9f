#include "test/sandbox/sandbox.hpp"

#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "lib/process/run.hpp"

namespace rlbench {

namespace fs = std::filesystem;

// NOLINTBEGIN(concurrency-mt-unsafe): the tests have one thread
ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) {
    before_ = before;
  }
  ::setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (before_) {
    ::setenv(name_.c_str(), before_->c_str(), 1);
  } else {
    ::unsetenv(name_.c_str());
  }
}
// NOLINTEND(concurrency-mt-unsafe)

void RecordedProgress::update(std::optional<double> done, std::string_view /*detail*/) {
  last_done = done;
}

Sandbox::Sandbox() {
  cache = cache::Cache(top() / "the cache", std::uintmax_t{1} << 30U);
  files::write_atomically(top() / "gitconfig",
                          "[user]\nname = Test\nemail = test@example.invalid\n"
                          "[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n");
  files::make_directories(root());
  shell("git init && echo one > a.txt && save");
}

std::string Sandbox::output(const std::string& script, const fs::path& where) const {
  const auto result = process::capture(
      {.arguments = {"sh", "-ec", "save() { git add -A && git commit -qm change; }\n" + script},
       .directory = root() / where,
       .environment = git::without_repository(process::current_environment())});
  if (!result.exit.ok()) {
    throw std::runtime_error(script + "\n" + result.output + result.errors);
  }
  return result.output;
}

void Sandbox::shell(const std::string& script, const fs::path& where) const {
  static_cast<void>(output(script, where));
}

git::Repository Sandbox::repository(const fs::path& where) const {
  return git::Repository::discover(root() / where);
}

git::Snapshot Sandbox::snapshot(std::string_view name, const fs::path& where) {
  const auto found = repository(where);
  return git::Snapshot(found, found.resolve_or_work_tree(name), cache);
}

std::string Sandbox::listing(const git::Snapshot& snapshot) const {
  const files::TemporaryDirectory folder(top());
  snapshot.extract(folder.path());
  return output("grep -R '' --exclude='.git?*' | tr : = | LC_ALL=C sort", folder.path());
}

builds::Build Sandbox::build(const std::string& command, std::optional<std::string> yaml) {
  return builds::build(cache, snapshot(), {.command = command, .environment_yaml = std::move(yaml)},
                       "head", progress);
}

Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("no Error was thrown");
}

std::string complaint_of(const std::function<void()>& action) {
  const auto error = error_of(action);
  return std::string(error.what()) + "\nhint: " + error.hint();
}

}  // namespace rlbench
