"""Will the gate really fire, and can it hold? What `prove-it doctor` looks at."""
