"""What each host event means for the gate, the quest lists and the ledger."""
