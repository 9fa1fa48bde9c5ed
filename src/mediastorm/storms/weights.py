"""What each kind of evidence counts for, in log odds. benchmarks/membership.py fits and writes these."""

ROUNDS = [
    {
        "constant": -0.01,
        "neighbours": 0.037,
        "central": 1.479,
        "breadth": 4.017,
        "own_words": 0.374,
        "foreign_words": -0.245,
        "episode": 0.434,
        "episode_size": -0.157,
        "story": 0.108,
        "around": 0.172,
        "before": 0.173,
        "early": -0.322,
    },
    {
        "constant": 0.976,
        "neighbours": 0.25,
        "central": 1.016,
        "breadth": 2.939,
        "own_words": 0.743,
        "foreign_words": -0.247,
        "episode": 0.374,
        "episode_size": -0.253,
        "story": 0.152,
        "around": 0.224,
        "before": 0.214,
        "early": -0.211,
    },
]
MIX = {"constant": -3.926, "cut": -1.228, "own_words": -1.023, "days": -0.08, "stories": -0.112, "apart": 1.327}
