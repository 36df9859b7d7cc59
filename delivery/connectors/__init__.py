"""The ways out. Each takes a frozen request and says honestly what became of it."""
