"""Sound files as samples. Nothing here needs an audio device."""
