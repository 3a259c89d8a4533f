"""What `init` and `enable` need: a first verify.sh, the checks that a project could have, and a trial of each."""
