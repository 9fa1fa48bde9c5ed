"""What each kind of evidence counts for, in log odds. benchmarks/membership.py fits and writes these."""

ROUNDS = [
    {
        "constant": 0.039,
        "neighbours": 0.038,
        "central": 1.476,
        "breadth": 4.014,
        "own_words": 0.375,
        "foreign_words": -0.247,
        "episode": 0.445,
        "episode_size": -0.149,
        "story": 0.104,
        "around": 0.16,
        "before": 0.181,
        "early": -0.323,
    },
    {
        "constant": 0.993,
        "neighbours": 0.251,
        "central": 1.042,
        "breadth": 2.938,
        "own_words": 0.738,
        "foreign_words": -0.249,
        "episode": 0.39,
        "episode_size": -0.247,
        "story": 0.145,
        "around": 0.215,
        "before": 0.224,
        "early": -0.208,
    },
]
MIX = {"constant": -3.983, "cut": -1.309, "own_words": -1.039, "days": -0.196, "stories": -0.006, "apart": 1.51}
