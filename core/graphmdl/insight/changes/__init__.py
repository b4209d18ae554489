"""The parts of a diff: which vertex became which, what was edited, and what that did to the schema."""
