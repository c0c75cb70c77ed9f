# Completions for rlbench in bash 4.4 or later, from 'rlbench completion bash'.
# shellcheck shell=bash
#
# Names of branches and files are other people's text. None reaches compgen or eval, which would
# expand it, and all are quoted here: readline leaves '$(' bare in a name that is not a file's.

# Splits the line before the cursor into words, without their quotes. The last is the one being
# typed; quote is the mark that is open in it, and escaped says that it ends in a lone backslash.
_rlbench_split() {
  local line=${COMP_LINE:0:COMP_POINT} word='' started='' letter i
  for ((i = 0; i < ${#line}; i++)); do
    letter=${line:i:1}
    if [[ -n $escaped ]]; then
      if [[ $quote == \" && $letter != [\\\"\$\`] ]]; then word+=\\; fi
      word+=$letter escaped=''
    elif [[ $letter == "$quote" ]]; then
      quote=''
    elif [[ $letter == \\ && $quote != \' ]]; then
      escaped=yes started=yes
    elif [[ -z $quote && $letter == [\'\"] ]]; then
      quote=$letter started=yes
    elif [[ -z $quote && $letter == [[:space:]\<\>] ]]; then
      # The 2 of 2>log is no argument.
      if [[ -n $started && $word$letter != [0-9][\<\>] ]]; then words+=("$word"); fi
      if [[ $letter == [\<\>] && ${words[*]: -1} != '>' ]]; then words+=('>'); fi
      word='' started=''
    else
      word+=$letter started=yes
    fi
  done
  words+=("$word")
}

# _rlbench_add START NAME: if NAME starts with START, offers what was typed and the rest of NAME.
_rlbench_add() {
  [[ $2 == "$1"* && $2 != *[[:cntrl:]]* ]] || return 0
  local rest=${2:${#1}} quoted='' letter i
  if [[ $rest != *[![:alnum:]_./+-]* ]]; then quoted=$rest rest=''; fi
  for ((i = 0; i < ${#rest}; i++)); do
    letter=${rest:i:1}
    case $quote$letter in
      "''") quoted+="'\\''" ;;
      '"!') quoted+='"\!"' ;;
      \"[\\\"\$\`]) quoted+=\\$letter ;;
      [\'\"]? | [[:alnum:]_./+-]) quoted+=$letter ;;
      *) quoted+=\\$letter ;;
    esac
  done
  COMPREPLY+=("$typed$quoted")
}

# _rlbench_paths START PATTERN: offers folders, and the files that match.
_rlbench_paths() {
  local start=$1 name
  if [[ $start == \~/* ]]; then start=$HOME${start:1}; fi
  while IFS= read -r -d '' name; do
    # shellcheck disable=SC2053
    if [[ -d $name ]]; then
      _rlbench_add "$start" "$name/"
    elif [[ $name == $2 ]]; then
      _rlbench_add "$start" "$name"
    fi
  done < <(
    set +f
    shopt -s nullglob
    shopt -u failglob
    printf '%s\0' "$start"*
  )
}

# _rlbench_offer START OFFERS: OFFERS are words, after a comma if the value is a list of them.
_rlbench_offer() {
  local start=$1 offers offer name
  IFS=' ' read -r -a offers <<<"$2"
  for offer in "${offers[@]}"; do
    case $offer in
      ,) start=${start##*,} ;;
      FILE) _rlbench_paths "$start" '?*' ;;
      JSON) _rlbench_paths "$start" '*.json' ;;
      DIR) _rlbench_paths "$start" / ;;
      REV)
        # After BASE.. or BASE... comes another revision, but ../ starts a path.
        if [[ $start == .* ]]; then continue; fi
        while IFS= read -r name; do
          _rlbench_add "${start##*..}" "$name"
        done < <(git for-each-ref --format='%(refname:short)' refs/{heads,tags,remotes} \
          2>/dev/null && echo HEAD)
        ;;
      *) _rlbench_add "$start" "$offer" ;;
    esac
  done
}

_rlbench() {
  local words=() quote='' escaped='' typed=$2 path=rlbench awaited='' position=0 ended='' word
  local subcommands='' flags='' arguments=() further=''
  local IFS=$' \t\n'
  local -A values=()
  COMPREPLY=()
  _rlbench_split
  if [[ -n $escaped ]]; then typed=${typed%\\}; fi
  _rlbench_grammar "$path"
  for word in "${words[@]:1:${#words[@]}-2}"; do
    if [[ -n $awaited ]]; then
      awaited=''
    elif [[ $word == '>' ]]; then
      awaited=$word
    elif [[ -z $ended && $word == -- ]]; then
      ended=yes
    elif [[ -z $ended && $word == -* ]]; then
      if [[ " ${!values[*]} " == *" $word "* ]]; then awaited=$word; fi
    elif [[ -n $word && " $subcommands " == *" $word "* ]]; then
      path+=" $word" position=0
      _rlbench_grammar "$path"
    else
      position=$((position + 1))
    fi
  done
  word=${words[-1]}
  if [[ $awaited == '>' ]]; then
    _rlbench_offer "$word" FILE
  elif [[ -n $awaited ]]; then
    _rlbench_offer "$word" "${values[$awaited]}"
  elif [[ -z $ended && $word == --*=* ]]; then
    awaited=${word%%=*}
    if [[ " ${!values[*]} " == *" $awaited "* ]]; then
      _rlbench_offer "${word#*=}" "${values[$awaited]}"
    fi
  elif [[ -z $ended && $word == -* ]]; then
    _rlbench_offer "$word" "$flags"
  else
    _rlbench_offer "$word" "$subcommands ${arguments[position]-$further}"
  fi
  if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == */ ]]; then compopt -o nospace; fi
  return 0
}

complete -F _rlbench rlbench
