"""The text of a new verify.sh."""

import shlex
from collections.abc import Sequence

PREAMBLE = """\
check() ( shift; while [ "${1#--}" != "$1" ]; do shift; done; : "${1:?check NAME COMMAND}"; "$@" )
[ -z "${PROVE_IT_LIB:-}" ] || . "$PROVE_IT_LIB"
"""

HEAD = f"""\
#!/usr/bin/env bash
# Exit 0 means that the work is done. prove-it runs this when a coding agent ends a turn; it also runs by hand.
# shellcheck source=/dev/null
set -euo pipefail
{PREAMBLE}cd "$(dirname "$0")"
"""

# `git add` exits 1 for what it leaves out, such as a nested repository, and 128 when it fails.
# Newer git adds even a nested repository that has no commit, and without --ignore-submodules the diff dies of it.
# `cp -p` keeps the index's time, by which git knows that an edit in the same second needs a second look.
WHITESPACE = r"""
# Trailing blanks and conflict markers in added lines, whether committed, staged or in new files.
whitespace() (
  unset GIT_{LITERAL,GLOB,NOGLOB}_PATHSPECS # a git hook may inherit these, and they change what is exempt
  base=${PROVE_IT_BASE:-$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)}
  index=$(git rev-parse --git-path index)
  scratch=$(mktemp -d "${TMPDIR:-/tmp}/verify.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  export GIT_INDEX_FILE=$scratch/index # a copy, so that nothing in .git is written
  [ ! -f "$index" ] || cp -p "$index" "$GIT_INDEX_FILE"
  GIT_OBJECT_DIRECTORY=$scratch git -c core.splitIndex=false \
    add --intent-to-add --ignore-errors --no-warn-embedded-repo . || [ $? = 1 ]
  git -c core.whitespace=cr-at-eol,-blank-at-eof diff-index --check --ignore-submodules -M "$base" -- "$@"
)
# Left out: prose and data, where such blanks have a meaning, and files that other tools write.
exempt=(
  ':!*.'{md,mdx,markdown,rst,adoc,csv,tsv,jsonl,svg,patch,diff,snap,ambr,golden,log}
  ':!'{,'*/'}{node_modules,.venv,venv,vendor,testdata,fixtures}'/*'
%s)
check whitespace whitespace "${exempt[@]}"
"""


def render(exempt_paths: Sequence[str] = ()) -> str:
    """A script with the whitespace check alone."""
    exempt = [f"  {shlex.quote(f':(exclude,literal){path}')}\n" for path in exempt_paths]
    if exempt:
        exempt.insert(0, "  # These failed before the gate came. Remove each line once its files are committed.\n")
    return HEAD + WHITESPACE % "".join(exempt)
