"""The opt-in record of what the gate caught, and its review. The hook imports only `recording` and `store`."""
