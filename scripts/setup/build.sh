# shellcheck shell=bash
# Builds this checkout in the cache, inside one of its conda environments.

rlbench_checkout=$(realpath -- "${BASH_SOURCE[0]%/*}/../..")
# shellcheck source=scripts/environment
source "$rlbench_checkout/scripts/environment"
# shellcheck source=scripts/setup/progress.sh
source "$rlbench_checkout/scripts/setup/progress.sh"

# asks_for_help WORD...
asks_for_help() {
  local word
  for word in "$@"; do
    if [[ $word == -h || $word == --help ]]; then return 0; fi
  done
  return 1
}

# install_environment FILE STAGE: makes FILE's environment if needed, leases it, and sets
# rlbench_prefix.
install_environment() {
  locate_environment "$1"
  lease "$rlbench_prefix" "installing this environment"
  is_complete "$rlbench_prefix" && return
  local rlbench_log
  rlbench_log=$(mktemp "$rlbench_prefix.log.XXXXXX") || exit 2
  trap 'rm -f -- "$rlbench_log"' EXIT
  if ! follow "$2" "$rlbench_log" "$BASH" "$rlbench_checkout/scripts/environment" "$1"; then
    grep -vE '^(\[[0-9]+/[0-9]+\] |$)' -- "$rlbench_log" >&2
    exit 2
  fi
  rm -f -- "$rlbench_log"
  trap - EXIT
}

# choose_build_in FILE PRESET [CMAKE OPTIONS]: leases the environment of FILE and the folder that
# this checkout has for those options, and sets rlbench_entry. Changes no exported variable.
choose_build_in() {
  open_cache
  install_environment "$rlbench_checkout/$1" "Installing the dependencies"
  shift
  rlbench_options=(--preset "$@")
  rlbench_leases=("$rlbench_lease")
  rlbench_entry=$rlbench_cache/launcher/$(
    printf '%s\n' "$rlbench_checkout" "$rlbench_prefix" "$@" | entry_name
  )
  lease "$rlbench_entry" "building this checkout"
  rlbench_leases+=("$rlbench_lease")
}

# choose_build PRESET [CMAKE OPTIONS]
choose_build() {
  choose_build_in environment.yml "$@"
}

# The build that scripts/rlbench, scripts/install and scripts/package share.
choose_cli_build() {
  choose_build_in environment-cli.yml release -DRLBENCH_WORKLOADS=OFF \
    "-DRLBENCH_WERROR=${RLBENCH_WERROR:-OFF}"
}

# Gives this shell the pinned toolchain, whatever the caller has, and the shared ccache.
use_toolchain() {
  unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH NINJA_STATUS \
    CMAKE_TOOLCHAIN_FILE CMAKE_PREFIX_PATH CLICOLOR_FORCE
  activate 2>/dev/null
  export RLBENCH_CACHE_DIR=$rlbench_cache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CMAKE_CUDA_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=$rlbench_cache/ccache/shared CCACHE_BASEDIR=$rlbench_entry CCACHE_NOHASHDIR=1
  # As in a revision's build. The pins of environment-cli.yml are among these, so it shares them.
  CCACHE_NAMESPACE=$(entry_name <"$rlbench_checkout/environment.yml")
  export CCACHE_NAMESPACE
}

# Deletes the builds of checkouts that no longer exist; CI leaves one on every run.
remove_orphans() {
  local link
  for link in "$rlbench_cache"/launcher/*/src; do
    if [[ -L $link && ! -e $link && -f ${link%/src}.rlbench-gate ]]; then
      (enter "${link%/src}" && flock -xn "$rlbench_lease" &&
        rm -rf -- "${link%/src}"{,.rlbench-use,.rlbench-gate})
    fi
  done
}

# The sources are reached through a link beside the build folder. The compiler then sees the same
# relative paths as in a revision's build, wherever the checkout is, and ccache serves them all.
configure_under_lock() {
  local log=$rlbench_entry/configure.log
  if [[ -f $rlbench_entry/.rlbench-complete && -s $rlbench_entry/build/build.ninja &&
    -s $rlbench_entry/build/CMakeCache.txt && -L $rlbench_entry/src ]]; then
    return
  fi
  remove_orphans
  rm -rf -- "$rlbench_entry" && mkdir -- "$rlbench_entry" &&
    ln -s -- "$rlbench_checkout" "$rlbench_entry/src" || exit 2
  follow "Configuring" "$log" \
    cmake -S "$rlbench_entry/src" -B "$rlbench_entry/build" "${rlbench_options[@]}" ||
    die_with_log "cannot configure the build of rlbench" "$log"
  : >"$rlbench_entry/.rlbench-complete"
}

# build_target TARGET STAGE, after use_toolchain.
build_target() {
  local log=$rlbench_entry/build.log stamp=$rlbench_entry/built
  lease "$CCACHE_DIR" "deleting the compiler cache"
  enter "$rlbench_entry" "building this checkout" || exit 2
  # Not the caller's folder: CMake would spell paths by way of any link in it.
  cd -- "$rlbench_cache" || exit 2
  configure_under_lock
  # A program written since the last build ended is cut short or damaged, yet ninja would keep it.
  if [[ -d $rlbench_entry/build/bin && -f $stamp ]]; then
    find "$rlbench_entry/build/bin" -type f -newer "$stamp" -delete
  fi
  follow "$2" "$log" \
    ninja -C "$rlbench_entry/build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$1" ||
    die_with_log "the build of rlbench failed" "$log"
  : >"$stamp"
  exec {rlbench_lock}>&-
  cd -- "$OLDPWD" || exit 2
}

# The build that scripts/test and .ci/lint share.
choose_test_build() {
  case ${RLBENCH_PRESET:=release} in
    release | debug) ;;
    *) die "RLBENCH_PRESET is '$RLBENCH_PRESET', which is not a preset" "use release or debug" ;;
  esac
  if [[ ${RLBENCH_KERNELS:-} == ON && -z ${CUDACXX:-} ]] && ! type -P nvcc >/dev/null; then
    open_cache
    install_environment "$rlbench_checkout/.ci/nvcc.yml" "Installing nvcc"
    export CUDACXX=$rlbench_prefix/bin/nvcc
  fi
  choose_build "$RLBENCH_PRESET" -DRLBENCH_TESTS=ON "-DRLBENCH_WERROR=${RLBENCH_WERROR:-OFF}" \
    ${RLBENCH_KERNELS:+"-DRLBENCH_KERNELS=$RLBENCH_KERNELS"}
}
