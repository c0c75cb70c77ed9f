rlbench_library(physics PUBLIC rlbench::error mujoco::mujoco)
# Short steps must round as MuJoCo does, which a fused multiply-add would not.
target_compile_options(rlbench_physics PRIVATE -ffp-contract=off)

include("${PROJECT_SOURCE_DIR}/cmake/Models.cmake")
set(models "${CMAKE_CURRENT_BINARY_DIR}/models")
rlbench_fetch_models("${models}")
rlbench_embed_models("${models}" "${CMAKE_CURRENT_BINARY_DIR}/model_files.cpp")
target_sources(rlbench_physics PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/model_files.cpp")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/model_files.cpp"
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(rlbench_MODELS_DIR "${models}" CACHE INTERNAL "The MJCF models and their licence")
