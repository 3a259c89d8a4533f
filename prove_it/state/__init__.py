"""All that the gate stores, and the only code that writes it."""
