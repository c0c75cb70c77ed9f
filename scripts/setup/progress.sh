# shellcheck shell=bash
# Shows on stderr how far a long command is: in place on a terminal, as plain lines elsewhere.

duration() {
  if (($1 < 60)); then printf '%d s' "$1"; else printf '%d min %d s' $(($1 / 60)) $(($1 % 60)); fi
}

# describe_steps DONE ALL SECONDS
describe_steps() {
  if (($2 == 0)); then
    printf '%s so far' "$(duration "$3")"
  elif (($1 == 0 || $3 < 3)); then
    printf '%d/%d' "$1" "$2"
  else
    printf '%d/%d, about %s left' "$1" "$2" "$(duration $(($3 * ($2 - $1) / $1)))"
  fi
}

# follow STAGE LOG COMMAND...: runs COMMAND with its output in LOG, and returns its status. Lines
# that start with [done/all] give the estimate. A command with no work to report stays unmentioned.
follow() {
  local stage=$1 log=$2 input child status piece line='' finished=0 all=0
  local started=$SECONDS shown='' erase='' ending=$'\n' interval=15
  shift 2
  if [[ -t 2 && ${TERM:-dumb} != dumb ]]; then erase=$'\r\e[K' ending='' interval=0; fi
  : >"$log" || exit 2
  exec {input}< <(exec "$@" 2>&1 </dev/null)
  child=$!
  trap 'kill "$child" 2>/dev/null; wait "$child"; printf %s "$erase" >&2; exit 130' INT TERM HUP
  while true; do
    IFS= read -r -t 0.5 -u "$input" piece
    status=$?
    line+=$piece
    if ((status <= 128)); then
      printf '%s\n' "$line" >>"$log"
      if [[ $line =~ ^\[([0-9]+)/([0-9]+)\]\  && $line != *'Re-checking globbed'* ]]; then
        finished=$((10#${BASH_REMATCH[1]})) all=$((10#${BASH_REMATCH[2]}))
      elif [[ $line == 'Waiting for another run'* ]]; then
        printf '%s%s\n' "$erase" "$line" >&2
      fi
      line=''
      ((status == 0)) || break
    fi
    if [[ -z $shown ]] && { ((all > 0)) || { ((SECONDS - started >= 2)) && [[ $1 != ninja ]]; }; }; then
      shown=$SECONDS
      printf '%s%s%s' "$erase" "$stage" "$ending" >&2
    elif [[ -n $shown ]] && ((SECONDS - shown >= interval)); then
      shown=$SECONDS
      printf '%s%s: %s%s' "$erase" "$stage" \
        "$(describe_steps "$finished" "$all" $((SECONDS - started)))" "$ending" >&2
    fi
  done
  exec {input}<&-
  wait "$child"
  status=$?
  trap - INT TERM HUP
  printf %s "$erase" >&2
  if [[ -n $shown ]] && ((status == 0)); then
    printf '%s: done in %s\n' "$stage" "$(duration $((SECONDS - started)))" >&2
  fi
  return "$status"
}
