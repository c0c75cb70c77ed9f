rlbench_library(pixels PUBLIC rlbench::envs PRIVATE egl::egl)
