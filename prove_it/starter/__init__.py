"""What `init` needs: a first verify.sh for a project, or named checks for the script that it has."""
