"""The few patterns that set classes apart."""
