// kind = "command": one benchmark, whose round is one run of the command.

#include <utility>

#include "lib/suite/command_runner.hpp"
#include "lib/suite/kinds/table.hpp"

namespace rlbench::suite {
namespace {

class CommandSuite final : public Suite {
 public:
  CommandSuite(std::string name, process::Command command)
      : name_(std::move(name)), command_(std::move(command)) {}

  std::vector<model::Benchmark> list(const RunOptions& /*options*/) override {
    return {{.fullname = name_, .name = name_}};
  }

  std::unique_ptr<Runner> start(const model::Benchmark& /*benchmark*/,
                                const RunOptions& options) override {
    return command_runner(command_, options);
  }

 private:
  std::string name_;
  process::Command command_;
};

std::unique_ptr<Suite> open_command(const config::SuiteConfig& config, const BuildContext& build) {
  return std::make_unique<CommandSuite>(config.name, build.shell_command(config.run));
}

}  // namespace

const Kind command_kind{.name = "command", .open = open_command};

}  // namespace rlbench::suite
