#!/bin/sh
# A worker that starts in a millisecond. The file `times` has a line for each benchmark: its name,
# and the seconds that a round reports, 0.002 or more. Without those, the benchmark fails.
exec <&"$RLBENCH_PROTOCOL_FD" >&"$RLBENCH_PROTOCOL_FD"
echo '{"type": "hello", "protocol": 1, "capabilities": []}'
while read -r request; do
  case $request in
    *'"round"'*) echo "{\"type\": \"result\", \"seconds\": $seconds}" ;;
    *'"list"'*)
      list=
      while read -r name _; do list="$list${list:+,}{\"fullname\": \"$name\"}"; done <./times
      echo "{\"type\": \"benchmarks\", \"benchmarks\": [$list]}"
      ;;
    *'"setup"'*)
      while read -r name seconds; do
        case $request in *"\"$name\""*) break ;; esac
      done <./times
      [ -n "$seconds" ] || exit 1
      echo '{"type": "ready"}'
      ;;
    *) exit 0 ;;
  esac
done
