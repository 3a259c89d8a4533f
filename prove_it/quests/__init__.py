"""Quest lists: a machine counts what remains. The hook imports `hold`, so this file stays empty."""
