"""What each kind of evidence counts for, in log odds. benchmarks/membership.py fits and writes these."""

ROUNDS = [
    {
        "constant": -0.068,
        "neighbours": 0.042,
        "central": 1.527,
        "breadth": 3.989,
        "own_words": 0.363,
        "foreign_words": -0.241,
        "episode": 0.426,
        "episode_size": -0.161,
        "story": 0.109,
        "around": 0.175,
        "before": 0.168,
        "early": -0.327,
    },
    {
        "constant": 1.005,
        "neighbours": 0.238,
        "central": 0.995,
        "breadth": 2.978,
        "own_words": 0.761,
        "foreign_words": -0.25,
        "episode": 0.372,
        "episode_size": -0.255,
        "story": 0.154,
        "around": 0.225,
        "before": 0.215,
        "early": -0.21,
    },
]
MIX = {"constant": -3.943, "cut": -1.217, "own_words": -1.035, "days": -0.097, "stories": -0.08, "apart": 1.291}
