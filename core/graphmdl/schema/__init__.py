"""The schema: kinds, links and rules, each with an exact count. Nothing here needs compiled code."""
