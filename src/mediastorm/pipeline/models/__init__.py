"""Running a neural model on texts, and keeping what it made."""
