"""Sound: `cues` says what sounds in a frame, `listener` what is heard of it, and `speakers` plays that."""
