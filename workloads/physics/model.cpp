#include "workloads/physics/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "lib/error/error.hpp"
#include "workloads/physics/model_files.hpp"
#include "workloads/physics/pairs.hpp"

namespace rlbench::physics {

Model load_model(std::string_view name, Sky sky, Pairs pairs) {
  const std::string path = fmt::format("{}.xml", name);
  if (!std::ranges::contains(model_files(), path, &ModelFile::path)) {
    throw Error(fmt::format("there is no model '{}'", name),
                "choose cheetah, walker, humanoid or cartpole");
  }
  mjVFS storage;
  mj_defaultVFS(&storage);
  const std::unique_ptr<mjVFS, void (*)(mjVFS*)> files(&storage, mj_deleteVFS);
  for (const ModelFile& file : model_files()) {
    const bool omit = sky == Sky::omitted && std::string_view(file.path) == "common/skybox.xml";
    const std::string_view text = omit ? "<mujoco><asset/></mujoco>" : file.text;
    mj_addBufferVFS(files.get(), file.path, text.data(), static_cast<int>(text.size()));
  }

  std::array<char, 1024> cause{};
  const std::unique_ptr<mjSpec, void (*)(mjSpec*)> spec(
      mj_parseXML(path.c_str(), files.get(), cause.data(), cause.size()), mj_deleteSpec);
  if (spec) {
    spec->compiler.usethread = false;  // MuJoCo's pool of threads would outlive the call.
    Model model(mj_compile(spec.get(), files.get()), mj_deleteModel);
    if (model && pairs == Pairs::listed_if_few && list_pairs(*spec, *model)) {
      model.reset(mj_compile(spec.get(), files.get()));
    }
    if (model) {
      return model;
    }
  }
  throw Error(fmt::format("cannot load the model '{}': {}", name,
                          spec ? mjs_getError(spec.get()) : cause.data()),
              "build with the MuJoCo version in environment.yml");
}

}  // namespace rlbench::physics
