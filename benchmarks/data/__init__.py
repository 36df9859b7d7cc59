"""A year of generated tickets, loaded into both products."""
