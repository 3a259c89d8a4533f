"""Running verify.sh: start at prove.py.

prove -> proofs (does an earlier run stand?) -> runner (one run) -> schedule (answers check.sh) -> judging, reuse.
"""
