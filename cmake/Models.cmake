# The MJCF models of dm_control (Apache-2.0), taken once from its wheel into the cache.

set(RLBENCH_DM_CONTROL_VERSION 1.0.54)
# Each entry is a path below the wheel's dm_control/suite, or the licence, and its SHA-256.
set(RLBENCH_MODEL_FILES
    cartpole.xml=b1d184ffa2f74260a6ad3113cbf6f539a048055fcf735b7ca2dbe426dd66fc22
    cheetah.xml=47e3152e1213d6895ef36b36bbd399f1c7e0edf7d39f05675cd72bc5fbc14faa
    humanoid.xml=3aea178a6030ad10fde4889a0806085ee5d2cf69c4b5996577a7f7f8cfa39451
    walker.xml=e8b6dd3bb40826dffed0faed978d9c5dd0aead7efaa28c27c4bb2df663af874c
    common/materials.xml=83ee4f7d3f0c9b3003ad121c2c35169a32a922c437321278f27db60d577ccfac
    common/skybox.xml=71db77c7c88dd4e1b54eb394deecfba673bbf539d110de68aa229dee00abf107
    common/visual.xml=1e338ca511de35b902c4ca944d857c23fe4e7a5aea46a475cdc317dd454245b0
    LICENSE=58d1e17ffe5109a7ae296caafcadfdbe6a7d176f0bc4ab01e12a689b0499d8bd)
list(TRANSFORM RLBENCH_MODEL_FILES REPLACE "=.*" "" OUTPUT_VARIABLE RLBENCH_MODEL_NAMES)

function(_rlbench_cache_directory result)
  if(NOT "$ENV{RLBENCH_CACHE_DIR}" STREQUAL "")
    set(cache "$ENV{RLBENCH_CACHE_DIR}")
  elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
    set(cache "$ENV{XDG_CACHE_HOME}/rlbench")
  elseif(NOT "$ENV{HOME}" STREQUAL "")
    set(cache "$ENV{HOME}/.cache/rlbench")
  else()
    message(FATAL_ERROR "There is no cache folder, since HOME is not set. Set RLBENCH_CACHE_DIR.")
  endif()
  cmake_path(ABSOLUTE_PATH cache BASE_DIRECTORY "$ENV{PWD}")
  set(${result} "${cache}" PARENT_SCOPE)
endfunction()

# Sets `result` to the first file that `folder` lacks or holds with other content, or to "".
function(_rlbench_find_damaged_model folder result)
  foreach(name entry IN ZIP_LISTS RLBENCH_MODEL_NAMES RLBENCH_MODEL_FILES)
    set(hash "")
    if(EXISTS "${folder}/${name}" AND NOT IS_DIRECTORY "${folder}/${name}")
      file(SHA256 "${folder}/${name}" hash)
    endif()
    if(NOT entry STREQUAL "${name}=${hash}")
      set(${result} "${name}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} "" PARENT_SCOPE)
endfunction()

function(_rlbench_copy_models from to)
  file(MAKE_DIRECTORY "${to}/common")
  foreach(name IN LISTS RLBENCH_MODEL_NAMES)
    if(EXISTS "${from}/${name}")
      file(COPY_FILE "${from}/${name}" "${to}/${name}" ONLY_IF_DIFFERENT)
    endif()
  endforeach()
endfunction()

# Replaces `folder` with a checked copy of the models. The caller holds its lock.
function(_rlbench_download_models folder)
  set(package "dm-control==${RLBENCH_DM_CONTROL_VERSION}")
  set(stem "dm_control-${RLBENCH_DM_CONTROL_VERSION}")
  set(scratch "${folder}.partial")
  message(STATUS "Fetching the MJCF models of ${package}")
  find_program(RLBENCH_PYTHON NAMES python3 python REQUIRED)
  file(REMOVE_RECURSE "${scratch}")
  execute_process(
    COMMAND "${RLBENCH_PYTHON}" -m pip download --no-deps --only-binary :all: --no-cache-dir
            --no-input --disable-pip-version-check --quiet --dest "${scratch}" "${package}"
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    file(REMOVE_RECURSE "${scratch}")
    message(FATAL_ERROR "pip cannot download ${package}, which holds the MJCF models:\n${log}"
                        "Check the network and pip's configuration, and configure again.")
  endif()

  set(suite "${scratch}/dm_control/suite")
  set(licence "${stem}.dist-info/licenses/LICENSE")
  file(ARCHIVE_EXTRACT INPUT "${scratch}/${stem}-py3-none-any.whl" DESTINATION "${scratch}"
       PATTERNS "dm_control/suite/*.xml" "${licence}")
  file(RENAME "${scratch}/${licence}" "${suite}/LICENSE")
  _rlbench_copy_models("${suite}" "${scratch}/models")
  _rlbench_find_damaged_model("${scratch}/models" damaged)
  if(damaged)
    file(REMOVE_RECURSE "${scratch}")
    message(FATAL_ERROR "${damaged} of ${package} does not have the expected SHA-256. "
                        "Check which index pip uses, and configure again.")
  endif()
  file(REMOVE_RECURSE "${folder}")
  file(RENAME "${scratch}/models" "${folder}")
  file(REMOVE_RECURSE "${scratch}")
endfunction()

# Copies the models and their licence to `destination`, so that a build outlives the cache.
function(rlbench_fetch_models destination)
  _rlbench_find_damaged_model("${destination}" damaged)
  if(NOT damaged)
    return()
  endif()
  _rlbench_cache_directory(cache)
  set(folder "${cache}/downloads/dm-control-${RLBENCH_DM_CONTROL_VERSION}")
  file(MAKE_DIRECTORY "${cache}/downloads")
  file(LOCK "${folder}.lock" GUARD FUNCTION)
  _rlbench_find_damaged_model("${folder}" damaged)
  if(damaged)
    _rlbench_download_models("${folder}")
  endif()
  _rlbench_copy_models("${folder}" "${destination}")
endfunction()

# Writes `source`, which defines model_files() of workloads/physics/model_files.hpp.
function(rlbench_embed_models folder source)
  set(entries "")
  foreach(name IN LISTS RLBENCH_MODEL_NAMES)
    if(name MATCHES "\\.xml$")
      file(READ "${folder}/${name}" text)
      string(APPEND entries "      ModelFile{\"${name}\", R\"mjcf(${text})mjcf\"},\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
// Generated by cmake/Models.cmake from dm_control's models (Apache-2.0).
#include <array>

#include "workloads/physics/model_files.hpp"

namespace rlbench::physics {

std::span<const ModelFile> model_files() {
  static constexpr std::array files{
@entries@  };
  return files;
}

}  // namespace rlbench::physics
]])
endfunction()
