rlbench_library(rlhf PUBLIC rlbench::files rlbench::record rlbench::threads
                PRIVATE $<BUILD_INTERFACE:boost_headers> sentencepiece::train
                        sentencepiece::sentencepiece)

find_path(RLBENCH_RAPIDJSON_INCLUDE_DIR rapidjson/encodedstream.h REQUIRED)
find_path(RLBENCH_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(rlbench_rlhf SYSTEM PRIVATE "${RLBENCH_RAPIDJSON_INCLUDE_DIR}"
                                                       "${RLBENCH_XXHASH_INCLUDE_DIR}")
set_source_files_properties(boost_json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
