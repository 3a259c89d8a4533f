"""What git knows of a work tree: snapshots, ignore rules, diffs and history."""
