"""What can be drawn over a level, and the legend of each."""
