"""The study folder: its manifest, its files and its articles."""
