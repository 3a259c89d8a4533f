"""Speed and memory, as ratios within one run. `python -m benchmarks --help` tells how to run them."""
