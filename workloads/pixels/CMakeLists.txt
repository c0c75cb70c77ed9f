rlbench_import(egl::egl EGL EGL/egl.h)
rlbench_library(pixels PUBLIC rlbench::envs PRIVATE egl::egl)
