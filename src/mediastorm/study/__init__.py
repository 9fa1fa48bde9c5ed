"""A finished study, as users read and export it."""
