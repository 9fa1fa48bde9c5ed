"""What each kind of evidence counts for, in log odds. benchmarks/membership.py fits and writes these."""

ROUNDS = [
    {
        "constant": 0.288,
        "neighbours": 0.001,
        "central": 1.236,
        "breadth": 4.282,
        "own_words": 0.425,
        "foreign_words": -0.266,
        "episode": 0.434,
        "episode_size": -0.156,
        "story": 0.118,
        "around": 0.165,
        "before": 0.178,
        "early": -0.342,
    },
    {
        "constant": 1.183,
        "neighbours": 0.185,
        "central": 0.988,
        "breadth": 3.086,
        "own_words": 0.824,
        "foreign_words": -0.264,
        "episode": 0.368,
        "episode_size": -0.254,
        "story": 0.158,
        "around": 0.206,
        "before": 0.227,
        "early": -0.23,
    },
]
MIX = {"constant": 5.051, "cut": -1.981, "own_words": -0.52, "days": -0.937, "stories": -0.887, "kept": -5.816}
