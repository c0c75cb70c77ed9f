#include "workloads/envs/tasks.hpp"

#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "lib/error/error.hpp"
#include "lib/error/nearest.hpp"
#include "workloads/envs/cartpole_swingup.hpp"
#include "workloads/envs/cheetah_run.hpp"
#include "workloads/envs/humanoid_walk.hpp"
#include "workloads/envs/walker_walk.hpp"

namespace rlbench::envs {
namespace {

template <typename Kind>
std::unique_ptr<ControlEnv> make() {
  return std::make_unique<Kind>();
}

struct Task {
  std::string_view name;
  std::unique_ptr<ControlEnv> (*make)();
};

constexpr std::array tasks{Task{.name = "cheetah-run", .make = make<CheetahRun>},
                           Task{.name = "walker-walk", .make = make<WalkerWalk>},
                           Task{.name = "humanoid-walk", .make = make<HumanoidWalk>},
                           Task{.name = "cartpole-swingup", .make = make<CartpoleSwingup>}};

}  // namespace

std::unique_ptr<ControlEnv> make_task(std::string_view name) {
  std::vector<std::string> names;
  for (const Task& task : tasks) {
    if (task.name == name) {
      return task.make();
    }
    names.emplace_back(task.name);
  }
  throw Error(fmt::format("there is no task '{}'", name),
              suggest(name, names, fmt::format("choose one of {}", fmt::join(names, ", "))));
}

}  // namespace rlbench::envs
