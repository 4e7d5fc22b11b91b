"""The engine's result, which says what is the same in two texts as well as what differs."""
