"""From inputs to a study's articles."""
