# shellcheck shell=bash
# Makes a Python wheel of a release's archive, so that pip installs the same files.

# record_line FILE: its line of a wheel's RECORD, whose hashes are in the base64 for URLs.
record_line() {
  local hex hash
  hex=$(sha256sum <"$1") || return
  hash=$(printf '%b' "$(sed 's/ .*//; s/../\\x&/g' <<<"$hex")" | base64 | tr -- '+/' '-_') || return
  printf '%s,sha256=%s,%s\n' "$1" "${hash%=}" "$(stat -c %s -- "$1")"
}

# write_wheel ARCHIVE: writes the wheel beside ARCHIVE, whose folder must be a scratch one.
write_wheel() (
  set -eo pipefail
  [[ ${1##*/} =~ ^(rlbench-(.*))-linux-(.*)\.tar\.gz$ ]]
  stem=${BASH_REMATCH[1]} version=${BASH_REMATCH[2]}
  # The glibc is that of the sysroot in environment-cli.yml.
  tag=py3-none-manylinux_2_28_${BASH_REMATCH[3]}
  mkdir -p -- "${1%/*}/wheel/$stem".{data/data,dist-info/licenses}
  cd -- "${1%/*}/wheel"
  tar -xzf "$1" -C "$stem.data/data" --strip-components=1
  mv -- "$stem.data/data/bin" "$stem.data/scripts"
  cp -- "$stem.data/data/share/doc/rlbench/"{LICENSE,NOTICES} "$stem.dist-info/licenses"
  printf '%s\n' "Metadata-Version: 2.4" "Name: rlbench" "Version: $version" \
    "Summary: Compares the speed of two git revisions" \
    "License-File: LICENSE" "License-File: NOTICES" >"$stem.dist-info/METADATA"
  printf '%s\n' "Wheel-Version: 1.0" "Generator: rlbench" "Root-Is-Purelib: false" \
    "Tag: $tag" >"$stem.dist-info/WHEEL"
  mapfile -t files < <(find "$stem".{data,dist-info} -type f)
  for file in "${files[@]}"; do record_line "$file"; done >"$stem.dist-info/RECORD"
  echo "$stem.dist-info/RECORD,," >>"$stem.dist-info/RECORD"
  cmake -E tar cf "../$stem-$tag.whl" --format=zip -- "${files[@]}" "$stem.dist-info/RECORD"
)
