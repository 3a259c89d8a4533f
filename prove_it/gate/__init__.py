"""The gate: tree fingerprint, the run, stored state, and the stop decision."""
