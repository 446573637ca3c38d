"""The assault mode: its rules, the position that is fought over, and each side's duty."""
