"""Facts from tool output, and the rules that notice a weakened gate. Standard library only."""
