"""The invented shop in fixtures/demo."""
