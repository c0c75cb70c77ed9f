#include "lib/init/detect.hpp"

#include "lib/init/threads.hpp"

namespace rlbench::init {

DetectedConfig detect(const Files& files, const AskCmake& ask) {
  DetectedConfig detected;
  for (const auto add : {detect_pytest, detect_asv, detect_go}) {
    add(files, detected);
  }
  detect_cmake(files, ask, detected);
  for (const auto add : {detect_gymnasium, detect_mujoco, detect_training, detect_threads}) {
    add(files, detected);
  }
  return detected;
}

}  // namespace rlbench::init
