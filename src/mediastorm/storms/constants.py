"""The fixed numbers of the storm method, in the order of its steps. Those that users can change are in `settings`."""

# Reading a curve
CORE_SHARE = 0.2  # a curve's core is where it runs at this share of its peak or more
CORE_LULL_DAYS = 3
QUIET_REACH_DAYS = 63  # how far from the core the usual level is looked for
QUIET_DAYS = 21  # the usual level is that of the quietest stretch of this length
ENOUGH_QUIET_DAYS = 14
FEWEST_QUIET_DAYS = 3

# Surges
SURGE_FACTOR = 4  # over the lower quartile of the days around
SURGE_AROUND_DAYS = 60
SURGE_LULL_DAYS = 2
FOLLOWED_SHARE = 0.02  # a surge is followed if it takes this share of the articles
FOLLOWED_OUTLETS = 5  # of this many outlets,
FOLLOWED_DAY_FACTOR = 1.5  # or this many times that share of a whole day's

# Joining
JOIN_REACH_DAYS = 30
JOIN_EFFORT = 2000
ALIKE_FACTOR = 1.5  # whole matters have more words in common than surges do, so joining them takes more

# Signatures and matches
CENTROID_TERMS = 100
TRUST_POWER = 3  # a term is trusted alone as far as its novelty, to this power
REACH_DAYS = 100  # how far before and after its known articles a matter is followed
ROUNDS = 2  # the second signature, taken from all that the first found, covers a matter's other phases

# Onset and end
CLEAR_MATCH = 0.7  # only articles at this share of the typical score set a matter's dates
BROAD_MATCH = 0.45  # a match under this share of the typical breadth is narrow
USUAL_FACTOR = 4  # a matter is in the news while it runs at this many times its quietest level,
STRAY_ARTICLES = 0.5  # and this many articles a day more, so that a chance match extends nothing,
ALWAYS_SHARE = 0.25  # or else at this share of its peak
SHRINK_ARTICLES = 100  # an outlet's interest in a matter is its own only once it has published about this much
NEARLY = 0.8  # a matter that nearly rises keeps its articles, which would else be pressed into a storm

# The test
TOGETHER_WINDOWS = 3  # outlets in storm mode within this many consecutive windows are in it at once
EDGE_DAYS = 2  # a storm is cut off if fewer days than this have articles
EDGE_REACH_DAYS = 14  # among this many before it, or after it
LISTED_ARTICLES = 10  # a smaller group is a candidate only if it was large for its corpus

# Labels
STORM_HEADLINES = 400  # from which a storm's label is made
CANDIDATE_HEADLINES = 12
BACKGROUND_HEADLINES = 8_000
LEAST_PAST_ARTICLES = 2**16  # from which the background is drawn
KEY_TERMS = 8
LABEL_TERMS = 3
CENTRAL_HEADLINES = 5
PHRASE_SHARE = 0.5  # a word's phrase takes in a neighbour that stands beside this share of its uses
PHRASE_WORDS = 4
PHRASE_PAIRS = 10  # in scripts whose words are letter pairs
