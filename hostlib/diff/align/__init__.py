"""What is the same in two texts, as well as what differs. Every feature reads it from here."""
