"""Running verify.sh: the supervisor, the records of its checks, and reuse of earlier results."""
