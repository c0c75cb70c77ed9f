#compdef rlbench
# Completions for rlbench in zsh, from 'rlbench completion zsh'.

# Offers the words that it is given, after a comma if the value is a list of them.
# Names of branches are other people's text: they go to compadd in an array, and it quotes them.
_rlbench_offer() {
  local offer expl result=1
  local -a choices revisions
  for offer; do
    case $offer in
      ,) compset -P '*,' ;;
      FILE) _files && result=0 ;;
      JSON) _wanted files expl 'saved results' _path_files -g '*.json(-.)' -/ && result=0 ;;
      DIR) _wanted directories expl folder _path_files -/ && result=0 ;;
      REV)
        # After BASE.. or BASE... comes another revision, but ../ starts a path.
        [[ $PREFIX == .* ]] && continue
        compset -P '*..'
        revisions=(${(f)"$(git for-each-ref --format='%(refname:short)' \
          refs/{heads,tags,remotes} 2>/dev/null && print HEAD)"})
        _wanted revisions expl revision compadd -a revisions && result=0
        ;;
      *) choices+=($offer) ;;
    esac
  done
  (($#choices)) && _wanted values expl choice compadd -a choices && result=0
  return result
}

# Completes the words of the command with that path.
_rlbench_command() {
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a specs subcommands
  _rlbench_grammar $1
  (($#subcommands)) && specs+=(': :->name' '*:: :->rest')
  _arguments -C -S : $specs && return
  case $state in
    name) _describe -t commands command subcommands ;;
    rest) _rlbench_command "$1 $line[1]" ;;
    *) return 1 ;;
  esac
}

_rlbench() {
  _rlbench_command rlbench
}
