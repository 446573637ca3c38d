"""Game modes: who spawns where, what each team is to do, and who wins."""
