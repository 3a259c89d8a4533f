# shellcheck shell=sh
# The `check` that verify.sh sources through PROVE_IT_LIB. For bash 3.2, dash and zsh.
# Check number N leaves N.call (folder and arguments), N.out, and N.end (exit code, or "reused").

# Only the script that prove-it started keeps records; a nested verify.sh keeps its own plain `check`.
[ "$PPID" = "${PROVE_IT_PARENT:-}" ] || return 0

_prove_it_records=$PROVE_IT_RECORDS _prove_it_reusable='' _prove_it_n=0 _prove_it_jobs=''
_prove_it_gap=$PROVE_IT_GAP
unset PROVE_IT_LIB PROVE_IT_PARENT PROVE_IT_RECORDS PROVE_IT_GAP
[ ! -e "$_prove_it_records/reusable" ] || _prove_it_reusable=$(cat "$_prove_it_records/reusable") || :

# A call is known by its folder and words, joined by the gap. $_prove_it_reusable holds "<CALL>" and a gap for each
# call whose pass still stands.
check() {
  _prove_it_key=$PWD _prove_it_parallel='' _prove_it_at=name
  for _prove_it_word in ${1+"$@"}; do
    _prove_it_key=$_prove_it_key$_prove_it_gap$_prove_it_word
    case $_prove_it_at:$_prove_it_word in
      options:--parallel) _prove_it_parallel=yes ;;
      name:* | options:--*) _prove_it_at=options ;;
      *) _prove_it_at=rest ;;
    esac
  done
  [ -n "$_prove_it_parallel" ] || _prove_it_wait
  _prove_it_claim ${1+"$@"}
  case $_prove_it_at:$_prove_it_reusable in
    rest:*"<$_prove_it_key>$_prove_it_gap"*) echo reused >"$_prove_it_record.end" ;;
    rest:*)
      if [ -n "$_prove_it_parallel" ]; then
        _prove_it_run "$@" &
        echo "$!" >"$_prove_it_record.pid"
        _prove_it_jobs="$_prove_it_jobs $!"
        _prove_it_wait_before_exit_trap
      else
        _prove_it_run "$@"
      fi
      ;;
    *) echo 2 >"$_prove_it_record.end" ;;
  esac
}

_prove_it_wait() {
  [ -z "$_prove_it_jobs" ] || eval "wait $_prove_it_jobs" 2>/dev/null || :
  _prove_it_jobs=''
}

# The script's clean-up must not pull files from under a check. `trap` lists its actions as calls of itself.
_prove_it_wait_before_exit_trap() {
  trap >"$_prove_it_record.traps"
  [ ! -s "$_prove_it_record.traps" ] || eval "$(sed 's/^trap -- /_prove_it_wrap /' "$_prove_it_record.traps")"
}

_prove_it_wrap() {
  # shellcheck disable=SC2064,SC2154 # the earlier action is meant to be pasted in now
  case $2:$1 in
    EXIT:_prove_it_*) ;;
    EXIT:*) trap "_prove_it_code=\$?; _prove_it_wait; (exit \$_prove_it_code) && :; $1" EXIT ;;
  esac
}

# Subshells and pipelines each have their own counter, so a number is taken by creating its file.
_prove_it_claim() {
  while :; do
    _prove_it_n=$((_prove_it_n + 1))
    _prove_it_record=$_prove_it_records/$_prove_it_n
    if (set -C && : >"$_prove_it_record.call") 2>/dev/null || [ ! -e "$_prove_it_record.call" ]; then break; fi
  done
  printf '%s\0' "$PWD" ${1+"$@"} >>"$_prove_it_record.call" || exit 126 # such as on a full disk
}

# The command stands alone in its subshell: in an `if` or before `||`, a function would lose `set -e`.
_prove_it_run() (
  case $- in *e*) _prove_it_errexit=-e ;; *) _prove_it_errexit=+e ;; esac
  set +e
  # shellcheck disable=SC3047 # only in the shells that have this trap
  [ -z "${BASH_VERSION:-}${ZSH_VERSION:-}" ] || trap - ERR
  shift
  while [ "${1#--}" != "$1" ]; do shift; done
  (
    set "$_prove_it_errexit"
    "$@"
  ) >"$_prove_it_record.out" 2>&1
  echo "$?" >"$_prove_it_record.end"
)
