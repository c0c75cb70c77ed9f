#include "workloads/physics/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "lib/error/error.hpp"
#include "workloads/physics/error_scope.hpp"
#include "workloads/physics/model_files.hpp"

namespace rlbench::physics {

namespace {

Model compile(const std::string& path, const mjVFS* files, const char* next_step) {
  const ErrorScope scope;
  std::array<char, 1024> cause{};
  const std::unique_ptr<mjSpec, void (*)(mjSpec*)> spec(
      mj_parseXML(path.c_str(), files, cause.data(), cause.size()), mj_deleteSpec);
  if (spec) {
    spec->compiler.usethread = false;  // MuJoCo's pool of threads would outlive the call.
    if (Model model(mj_compile(spec.get(), files), mj_deleteModel); model) {
      return model;
    }
  }
  throw Error(fmt::format("cannot load the model '{}': {}", path,
                          spec ? mjs_getError(spec.get()) : cause.data()),
              next_step);
}

}  // namespace

Model load_model(std::string_view name, Sky sky) {
  const std::string path = fmt::format("{}.xml", name);
  if (!std::ranges::contains(model_files(), path, &ModelFile::path)) {
    throw Error(fmt::format("there is no model '{}'", name),
                "choose cheetah, walker, humanoid or cartpole, or load a file of your own");
  }
  mjVFS storage;
  mj_defaultVFS(&storage);
  const std::unique_ptr<mjVFS, void (*)(mjVFS*)> files(&storage, mj_deleteVFS);
  for (const ModelFile& file : model_files()) {
    const bool omit = sky == Sky::omitted && std::string_view(file.path) == "common/skybox.xml";
    const std::string_view text = omit ? "<mujoco><asset/></mujoco>" : file.text;
    mj_addBufferVFS(files.get(), file.path, text.data(), static_cast<int>(text.size()));
  }
  return compile(path, files.get(), "build with the MuJoCo version in environment.yml");
}

Model load_model_file(const std::filesystem::path& file) {
  return compile(file.string(), nullptr, "correct the file, or the path to it");
}

}  // namespace rlbench::physics
