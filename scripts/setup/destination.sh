# shellcheck shell=bash
# For the scripts that copy a build out of the cache, into a folder that the user names.

# shellcheck source=scripts/setup/build.sh
source "${BASH_SOURCE[0]%/*}/build.sh"

# read_destination USAGE PURPOSE ARGUMENTS...: sets rlbench_destination to the absolute path of the
# one argument. A folder that cannot be written is refused now, not after minutes of building.
read_destination() {
  local usage="usage: $1" purpose=$2 existing
  shift 2
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    printf '%s\n%s\n' "$usage" "$purpose"
    exit
  fi
  [[ $# == 1 && $1 == [!-]* ]] || die "$usage" "$purpose"
  rlbench_destination=$(realpath -m -- "$1") || exit 2
  existing=$(realpath -m -- "${DESTDIR:-}$rlbench_destination") || exit 2
  while [[ ! -e $existing ]]; do existing=$(dirname -- "$existing"); done
  [[ -d $existing ]] || die "'$existing' is not a folder" "name another place"
  [[ -w $existing ]] || die "cannot write in '$existing'" "name a folder of yours, such as ~/.local"
}

# run_on_build STAGE FAILURE COMMAND...: runs COMMAND while no other run can change the build.
run_on_build() {
  local log=$rlbench_entry/install.log
  enter "$rlbench_entry" "building this checkout" || exit 2
  follow "$1" "$log" "${@:3}" || die_with_log "$2" "$log"
  exec {rlbench_lock}>&-
}
