"""What names and custom properties say about a level's objects."""
