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
FOLLOWED_DAYS = 7  # a matter is scored if it lasts this long,
SHORT_DAYS = 2  # or this much less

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
USUAL_FACTOR = 4  # a matter is in the news while it runs at this many times its quietest level,
STRAY_ARTICLES = 0.5  # and this many articles a day more, so that a chance match extends nothing,
ALWAYS_SHARE = 0.25  # or else at this share of its peak
SHRINK_ARTICLES = 100  # an outlet's interest in a matter is its own only once it has published about this much
NEARLY = 0.8  # a matter that nearly rises keeps its articles, which would else be pressed into a storm

# Membership
POOL_TERMS = 40
POOL_LIKENESS = 0.3  # to the centroid, as a share of the members' mean, at which an article is looked at
POOL_FACTOR = 3  # a pool holds this many times a matter's articles,
POOL_EXTRA_ARTICLES = 200  # and this many more
LANDMARKS = 400
NEIGHBOURS = 10
BUSY_ARTICLES = 100  # in two days. More add no evidence, or a large corpus would let in more strays
MARGIN_DAYS = 3  # how far before or after its matches a matter can gain articles
CONFIDENT_SCORE = 0.7  # only such an article is an outlet's first
OPENING_SCORE = 0.85  # a storm's own first takes more, since the earliest of many is the likeliest to be a stray

# A sudden happening
JUMP_HOURS = 12  # its coverage in this many hours
LEAD_UP_HOURS = 72  # runs at a multiple of the rate in this many before,
SUDDEN_FACTOR = 8  # which is this or more
RUN_UP_SHARE = 0.35  # and all that came earlier is no more than this share of its first two days
FIRST_REPORT_HOURS = 6  # how long before the rush its first report can come,
SCOOP_HOURS = 36  # or a scoop,
SCOOP_LIKENESS = 0.8  # which has the new words this well, against the median of the rush

# Mixes
SPLIT_PROBABILITY = 0.6  # a wrong split costs more than a missed one
FEWEST_TO_SPLIT = 30
SPLIT_ARTICLES = 100  # from which a cut is found
SHARED_TERMS = 2
SMALLEST_HALF = 0.15

# Slices of one matter
COMMON_SHARE = 0.6  # a term is a matter's own if this share of its articles has it
UMBRELLA_MATTERS = 3  # a term that is this many matters' own,
UMBRELLA_SHARE = 0.3  # or is in this share of all articles,
UMBRELLA_FACTOR = 4  # and runs at this many times its usual level
UMBRELLA_DAYS = 21  # for this long, names one matter
ONE_TERM_SCORE = 0.8  # the most that an article scores for that term alone
UMBRELLA_SIDE_DAYS = 10  # needed to read its level before or after

# The test
TOGETHER_WINDOWS = 3  # outlets in storm mode within this many consecutive windows are in it at once
EDGE_DAYS = 2  # a storm is cut off if fewer days than this have articles
EDGE_REACH_DAYS = 14  # among this many before it, or after it
OPENING_DAYS = 2  # an onset is sudden if one of these first days
SUDDEN_OPENING = 0.65  # reaches this part of its highest share
FEW_ARTICLES = 3  # a storm is marginal if losing these would undo it,
FIRM_FACTOR = 1.1  # or if it does not pass the thresholds of rise and novelty by this much
LISTED_ARTICLES = 10  # a smaller group is a candidate only if it was large for its corpus

# Labels
STORM_HEADLINES = 400  # from which a storm's label is made
CANDIDATE_HEADLINES = 12
BACKGROUND_HEADLINES = 8_000
LEAST_PAST_ARTICLES = 2**16  # from which the background is drawn
KEY_TERMS = 8
LABEL_TERMS = 3  # in the label of a candidate, or of a storm with no apt phrase
LABEL_LETTERS = 60  # in a storm's phrase, at most
LABEL_SOURCES = 40  # the headlines in which a storm's label is looked for
CENTRAL_HEADLINES = 5
PHRASE_SHARE = 0.5  # a word's phrase takes in a neighbour that stands beside this share of its uses
PHRASE_WORDS = 4
PHRASE_PAIRS = 10  # in scripts whose words are letter pairs
LABEL_COVER = 0.7  # a phrase must be worth this share of the three best words, or the label is key terms
FULL_RARITY = 5.5  # a word in more than about 1 in 250 of all headlines is worth less to a label
USUAL_SHARE = 0.06  # a word in fewer of a storm's headlines is strange to it
NAME_LOWER_CASE = 0.25  # a name is in lower case in at most this share of its uses
ECHOES = 3  # two words in a row are a stock phrase if this many other headlines have them
# What each trait adds to a phrase's score. Chosen on model-labelled phrases of 211 English storms.
LABEL_WEIGHTS = {
    "names": 5.0,
    "deeds": 5.0,
    "strange words": -2.3,
    "stop words": -0.5,
    "echoes": 3.0,
    "marks": -1.7,
    "open quotations": -1.5,
    "questions": -2.0,
    "opens with a stop word": -1.3,
    "opens inside a clause": -3.5,
    "cut at a joint": -1.8,
    "cut elsewhere": -4.0,
    "cut inside a stock phrase": -0.5,
    "usual last word": 2.0,
}
