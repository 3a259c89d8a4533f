#!/bin/sh
# Usage: run.sh guard ROOT SCRIPT RECORDS [SANDBOX...]
# prove-it starts this in a session of its own. Descriptor 3 closes when prove-it dies or gives up;
# prove-it sees 4 close when the script has ended, and 5 when the watchdog has.
role=$1 root=$2 script=$3 records=$4
shift 4
trap : TERM # a script may clean up with `kill 0`

if [ "$role" = guard ]; then
  (
    trap '' TERM
    read -r _ <&3
    [ "$script" = verify.sh ] || rm -f "$(readlink "$root/$script")" "$root/$script"
    # The session also holds children that left the process group, as `timeout` does.
    pkill -TERM -s $$ || kill -TERM 0
    sleep 1
    pkill -KILL -s $$
    kill -KILL 0
  ) 4>&- >/dev/null 2>&1 &
  exec 3<&- 5>&-
  if [ $# -gt 0 ]; then
    cd "$root" && "$@" /bin/sh "$0" inside "$root" "$script" "$records" 4>&-
    exit
  fi
fi

cd "$root" || exit
PROVE_IT_PARENT=$$ "./$script" 4>&-
code=$?

# Parallel checks at the end of the script outlive it.
for job in "$records"/*.pid; do
  [ -e "$job" ] || continue
  read -r pid <"$job"
  while [ ! -s "${job%.pid}.end" ] && kill -0 "$pid" 2>/dev/null; do sleep 0.01; done
done
echo "$code" >"$records/exit"
