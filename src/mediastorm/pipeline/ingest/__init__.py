"""Taking articles into a study. `replacing` and `adding` are the two ways in."""
