# shellcheck shell=bash
# Fetches the CLI from a release on GitHub, for the action. Needs `download` of scripts/environment.

# fetch_release REPOSITORY_URL TAG FOLDER: leaves FOLDER/bin/rlbench, or fails and prints why.
fetch_release() {
  local name folder=$3 published actual
  name=rlbench-${2#v}-linux-$(uname -m).tar.gz
  local url=$1/releases/download/$2/$name archive=$folder/$name
  if ! { download "$url.sha256" "$archive.sha256" && download "$url" "$archive"; } >&2; then
    echo "$name cannot be downloaded"
    return 1
  fi
  read -r published _ <"$archive.sha256" || true
  actual=$(sha256sum <"$archive")
  if [[ ${published,,} != "${actual%% *}" ]]; then
    echo "$name does not match its published checksum"
    return 1
  fi
  if ! tar -xzf "$archive" -C "$folder" --strip-components=1 --no-same-owner >&2 ||
    [[ $("$folder/bin/rlbench" --version) != "rlbench ${2#v}" ]]; then
    echo "$name does not hold an rlbench ${2#v} that runs here"
    return 1
  fi
}
