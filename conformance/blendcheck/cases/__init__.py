"""Makes good calls, variants and bad calls, and remembers what each did."""
