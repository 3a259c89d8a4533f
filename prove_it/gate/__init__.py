"""The gate at a stop: observe/ gathers, decision.py decides, apply.py stores, wording/ says it."""
