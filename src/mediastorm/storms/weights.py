"""What each kind of evidence counts for, in log odds. benchmarks/membership.py fits and writes these."""

ROUNDS = [
    {
        "constant": 0.102,
        "neighbours": 0.041,
        "central": 1.223,
        "breadth": 4.26,
        "own_words": 0.333,
        "foreign_words": -0.329,
        "episode": 0.338,
        "episode_size": -0.234,
        "story": 0.157,
        "around": 0.226,
        "before": 0.096,
        "early": -0.369,
    },
    {
        "constant": 0.808,
        "neighbours": 0.26,
        "central": 1.194,
        "breadth": 2.839,
        "own_words": 0.657,
        "foreign_words": -0.27,
        "episode": 0.31,
        "episode_size": -0.315,
        "story": 0.191,
        "around": 0.256,
        "before": 0.186,
        "early": -0.176,
    },
]
MIX = {"constant": 3.873, "cut": -2.192, "own_words": -0.822, "days": -0.633, "stories": -0.507, "kept": -5.622}
