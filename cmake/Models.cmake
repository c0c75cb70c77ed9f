# The MJCF models of dm_control (Apache-2.0) and Gymnasium (MIT), taken once from their wheels into
# the cache. Each package has a version, the folder of its models in the wheel, a prefix for their
# paths here, and files. A file is a path below that folder, or the licence, and its SHA-256.

set(RLBENCH_MODEL_PACKAGES dm-control gymnasium)

set(RLBENCH_dm-control_VERSION 1.0.54)
set(RLBENCH_dm-control_FOLDER dm_control/suite)
set(RLBENCH_dm-control_PREFIX "")
set(RLBENCH_dm-control_FILES
    cartpole.xml=b1d184ffa2f74260a6ad3113cbf6f539a048055fcf735b7ca2dbe426dd66fc22
    cheetah.xml=47e3152e1213d6895ef36b36bbd399f1c7e0edf7d39f05675cd72bc5fbc14faa
    humanoid.xml=3aea178a6030ad10fde4889a0806085ee5d2cf69c4b5996577a7f7f8cfa39451
    walker.xml=e8b6dd3bb40826dffed0faed978d9c5dd0aead7efaa28c27c4bb2df663af874c
    common/materials.xml=83ee4f7d3f0c9b3003ad121c2c35169a32a922c437321278f27db60d577ccfac
    common/skybox.xml=71db77c7c88dd4e1b54eb394deecfba673bbf539d110de68aa229dee00abf107
    common/visual.xml=1e338ca511de35b902c4ca944d857c23fe4e7a5aea46a475cdc317dd454245b0
    LICENSE=58d1e17ffe5109a7ae296caafcadfdbe6a7d176f0bc4ab01e12a689b0499d8bd)
set(RLBENCH_gymnasium_VERSION 1.4.0)
set(RLBENCH_gymnasium_FOLDER gymnasium/envs/mujoco/assets)
set(RLBENCH_gymnasium_PREFIX gymnasium/)
set(RLBENCH_gymnasium_FILES
    ant.xml=cd5f83ef0ea35b0969e65d360c5bacd5b74ccaef6b27e4433b5168c605e3e2be
    half_cheetah.xml=11797a5d69e8ac955e89ca6fdd3a0087f1c990094fda401ac51420de1b6c5494
    hopper.xml=3ce93a055ffdcd83c0c701d2400768e40d2cbb9532f3c4ae33377c27f8b39f9e
    humanoid.xml=85816f372c826d2094b4a598918233bd9c5843b2439119eece2733bdc2e0d073
    walker2d_v5.xml=6bed53a6cc3ca73c4fe8ac3486d3b4228927264a6454f4ef16d3eed3c58bc09d
    LICENSE=7dacaa9772e856aee6943b32ef663d3634d91d72ec7bbc74d136943673f91e18)

foreach(package IN LISTS RLBENCH_MODEL_PACKAGES)
  list(TRANSFORM RLBENCH_${package}_FILES REPLACE "=.*" "" OUTPUT_VARIABLE RLBENCH_${package}_NAMES)
endforeach()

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
function(_rlbench_find_damaged_model package folder result)
  foreach(name entry IN ZIP_LISTS RLBENCH_${package}_NAMES RLBENCH_${package}_FILES)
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

function(_rlbench_copy_models package from to)
  foreach(name IN LISTS RLBENCH_${package}_NAMES)
    if(EXISTS "${from}/${name}")
      cmake_path(GET name PARENT_PATH parent)
      file(MAKE_DIRECTORY "${to}/${parent}")
      file(COPY_FILE "${from}/${name}" "${to}/${name}" ONLY_IF_DIFFERENT)
    endif()
  endforeach()
endfunction()

# Replaces `folder` with a checked copy of the package's models. The caller holds its lock.
function(_rlbench_download_models package folder)
  set(pin "${package}==${RLBENCH_${package}_VERSION}")
  string(REPLACE "-" "_" stem "${package}")
  string(APPEND stem "-${RLBENCH_${package}_VERSION}")
  set(scratch "${folder}.partial")
  message(STATUS "Fetching the MJCF models of ${pin}")
  find_program(RLBENCH_PYTHON NAMES python3 python REQUIRED)
  file(REMOVE_RECURSE "${scratch}")
  execute_process(
    COMMAND "${RLBENCH_PYTHON}" -m pip download --no-deps --only-binary :all: --no-cache-dir
            --no-input --disable-pip-version-check --quiet --dest "${scratch}" "${pin}"
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    file(REMOVE_RECURSE "${scratch}")
    message(FATAL_ERROR "pip cannot download ${pin}, which holds MJCF models:\n${log}"
                        "Check the network and pip's configuration, and configure again.")
  endif()

  set(unpacked "${scratch}/${RLBENCH_${package}_FOLDER}")
  set(licence "${stem}.dist-info/licenses/LICENSE")
  file(ARCHIVE_EXTRACT INPUT "${scratch}/${stem}-py3-none-any.whl" DESTINATION "${scratch}"
       PATTERNS "${RLBENCH_${package}_FOLDER}/*.xml" "${licence}")
  file(RENAME "${scratch}/${licence}" "${unpacked}/LICENSE")
  _rlbench_copy_models(${package} "${unpacked}" "${scratch}/models")
  _rlbench_find_damaged_model(${package} "${scratch}/models" damaged)
  if(damaged)
    file(REMOVE_RECURSE "${scratch}")
    message(FATAL_ERROR "${damaged} of ${pin} does not have the expected SHA-256. "
                        "Check which index pip uses, and configure again.")
  endif()
  file(REMOVE_RECURSE "${folder}")
  file(RENAME "${scratch}/models" "${folder}")
  file(REMOVE_RECURSE "${scratch}")
endfunction()

function(_rlbench_fetch_package package destination)
  _rlbench_find_damaged_model(${package} "${destination}" damaged)
  if(NOT damaged)
    return()
  endif()
  _rlbench_cache_directory(cache)
  set(folder "${cache}/downloads/${package}-${RLBENCH_${package}_VERSION}")
  file(MAKE_DIRECTORY "${cache}/downloads")
  file(LOCK "${folder}.lock" GUARD FUNCTION)
  _rlbench_find_damaged_model(${package} "${folder}" damaged)
  if(damaged)
    _rlbench_download_models(${package} "${folder}")
  endif()
  _rlbench_copy_models(${package} "${folder}" "${destination}")
endfunction()

# Copies the models and their licences to `destination`, so that a build outlives the cache.
function(rlbench_fetch_models destination)
  foreach(package IN LISTS RLBENCH_MODEL_PACKAGES)
    _rlbench_fetch_package(${package} "${destination}/${RLBENCH_${package}_PREFIX}")
  endforeach()
endfunction()

# Writes `source`, which defines model_files() of workloads/physics/model_files.hpp.
function(rlbench_embed_models folder source)
  set(entries "")
  foreach(package IN LISTS RLBENCH_MODEL_PACKAGES)
    list(TRANSFORM RLBENCH_${package}_NAMES PREPEND "${RLBENCH_${package}_PREFIX}"
         OUTPUT_VARIABLE names)
    list(FILTER names INCLUDE REGEX "\\.xml$")
    foreach(name IN LISTS names)
      file(READ "${folder}/${name}" text)
      string(APPEND entries "      ModelFile{\"${name}\", R\"mjcf(${text})mjcf\"},\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
// Generated by cmake/Models.cmake from the models of dm_control (Apache-2.0) and Gymnasium (MIT).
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
