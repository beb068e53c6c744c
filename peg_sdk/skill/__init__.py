"""The insertion skill: its phases, its search and the guard."""
