"""The stages from inputs to results."""
