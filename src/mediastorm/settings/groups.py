"""Every setting, declared once. Flags, TOML keys, keyword arguments, the manifest and the docs come from here."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal

from mediastorm.settings.declaring import setting

GDELT_URL = "http://data.gdeltproject.org/gdeltv2"
PAPER_MODEL = "Blablablab/newsSimilarity"
BASE_MODEL = "sentence-transformers/all-mpnet-base-v2"
SEMANTIC_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Reading:
    """Reading the input"""

    date_column: str | None = setting(None, "Column with the publication date.")
    outlet_column: str | None = setting(None, "Column with the outlet's name or host.")
    title_column: str | None = setting(None, "Column with the headline.")
    text_column: str | None = setting(None, "Column with the body or lede.")
    url_column: str | None = setting(None, "Column with the link.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = setting(None, "How to read dates such as 03/04/2021.")
    timezone: str = setting("UTC", "Time zone of days, and of times that name none, such as Europe/Berlin.")
    encoding: str = setting("utf-8", "Encoding of text files, such as cp1252 or utf-16.")
    first_day: dt.date | None = setting(None, "Keep articles from this day on (YYYY-MM-DD).")
    last_day: dt.date | None = setting(None, "Keep articles up to this day (YYYY-MM-DD).")
    only_outlet: tuple[str, ...] = setting((), "Keep only this outlet. Repeat it for several.")
    drop_outlet: tuple[str, ...] = setting((), "Leave this outlet out. Repeat it for several.")
    same_outlet: tuple[str, ...] = setting(
        (), "Count one outlet as another, written OLD=NEW. A * in OLD is any text. Repeatable."
    )
    min_confidence: int = setting(100, "Confidence that a GDELT mention needs to be among an article's events.", 0, 100)
    max_bad_share: float = setting(0.1, "Stop if a larger share of a file's rows is unusable.", 0, 1)


@dataclass(frozen=True)
class Lexical:
    """From words to vectors"""

    language: str | None = setting(
        None, "Two-letter code for stems and stop words, or none. By default, told from the text."
    )
    body_characters: int = setting(2000, "Characters of each body that are read.", 0)
    top_terms: int = setting(64, "Heaviest terms that each article keeps.", 1)
    boilerplate_articles: int = setting(
        4, "One outlet's articles, or unrelated headlines, that make a passage boilerplate.", 2
    )


@dataclass(frozen=True)
class Stories:
    """From vectors to stories"""

    method: Literal["lexical", "semantic", "paper", "events"] = setting(
        "lexical", "How articles are grouped into stories."
    )
    story_column: str | None = setting(None, "Column with your own coding, to use as the stories.")
    episode_similarity: float = setting(0.2, "Mean cosine at which a day's articles form an episode.", 0.01, 1)
    link_similarity: float = setting(0.2, "Mean cosine at which an episode joins a story.", 0.01, 1)
    link_days: int = setting(7, "Days of a story that a new episode is compared with.", 1, 365)
    search_effort: int = setting(
        3000, "Index entries read to link an episode, and a tenth of those read to group an article.", 1
    )


@dataclass(frozen=True)
class Neural:
    """The encoder (--method semantic or paper)"""

    model: str | None = setting(
        None,
        "A sentence-transformers model's name or folder, or the paper's state_dict.tar. Each method has a default.",
    )
    cache: str | None = setting(None, "Folder that keeps vectors and entities. By default, the study's work folder.")
    full_precision: bool = setting(False, "Compute in fp32, even where half precision is faster.")
    neural_weight: float = setting(0.3, "semantic: the model's share in the likeness of two articles.", 0, 1)
    neural_similarity: float = setting(0.7, "semantic: the model's part of both story thresholds.", 0.01, 1)
    link_margin: float = setting(0.06, "semantic: what is added to the threshold for joining a story.", 0, 1)
    opening_characters: int = setting(300, "semantic: characters of an article that are also encoded alone.", 1)


@dataclass(frozen=True)
class Paper:
    """The storms paper's stories (--method paper)"""

    head_tokens: int = setting(288, "Tokens that the model reads from an article's start.", 2)
    tail_tokens: int = setting(96, "Tokens that it reads from the end.", 0)
    entity_model: str = setting("en_core_web_md", "Name or folder of the spaCy model that finds entities.")
    entity_cap: int = setting(20_000, "An entity that more articles have is dropped.", 1)
    pair_days: int = setting(7, "Most days between the two articles of a pair.", 0, 365)
    pair_similarity: float | None = setting(
        None, "Cosine at which a pair is linked: 0.9 for a tuned model. Any other needs its own.", 0.01, 1
    )


@dataclass(frozen=True)
class StormRule:
    """What counts as a storm"""

    rule: Literal["surge", "paper"] = setting(
        "surge", "surge: all coverage of a matter. paper: one whole story, the default under --method paper."
    )
    min_share: float = setting(0.03, "Share of an outlet's articles that puts it in storm mode.", 0, 1)
    window_days: int = setting(3, "Days in the trailing window over which that share is taken.", 1, 60)
    min_window_articles: int = setting(40, "Articles that an outlet needs in a window for it to count.", 1)
    min_outlets: int = setting(5, "Outlets that must be in storm mode.", 1)
    min_days: int = setting(7, "Days that a storm must last, first to last inclusive.", 1)
    corpus_kind: Literal["whole", "search"] | None = setting(
        None, "Whether the corpus is outlets' whole output or a search's hits. By default, told from the articles."
    )


@dataclass(frozen=True)
class Surges:
    """Finding all coverage of a matter (the surge rule)"""

    min_rise: float = setting(7.0, "How many times its usual level a storm must peak at.", 1)
    min_novelty: float = setting(0.45, "Share of the use of a storm's main words that must be above the usual.", 0, 1)
    min_surge_articles: int = setting(4, "Articles in three days that make a story's peak worth following.", 1)
    join_similarity: float = setting(0.3, "Likeness in words and timing at which two surges are one.", 0.01, 1)
    join_overlap: float = setting(
        0.5, "Share of a matter's articles in a larger one that makes it part of that.", 0.01, 1
    )
    signature_terms: int = setting(40, "Terms by which a matter's articles are recognised.", 1, 100)
    match_similarity: float = setting(0.15, "Likeness to a signature at which an article is first gathered.", 0.01, 1)
    min_storm_score: float = setting(0.4, "Probability of being about a storm at which an article is in it.", 0.05, 0.8)
    edge_share: float = setting(0.02, "Share of its peak level below which a matter is out of the news.", 0, 0.5)
    max_lull_days: int = setting(7, "Longest lull that a storm can have.", 0, 60)


@dataclass(frozen=True)
class Analyses:
    """Explaining the storms"""

    topics: int = setting(30, "Topics of the topic model.", 2, 200)
    topic_name: tuple[str, ...] = setting((), "Your name for a topic, written NUMBER=NAME. Repeat it for several.")
    wire_similarity: float = setting(0.9, "Cosine at which articles at different outlets are wire copy.", 0.5, 1)
    network_outlets: int = setting(200, "Outlets with most storm articles that the influence network holds.", 2, 500)
    seed: int = setting(0, "Fixes the topic model, the resamples, the shuffles and the placebo dates.", 0)


@dataclass(frozen=True)
class Training:
    """Fine-tuning a model (`train`)"""

    epochs: int = setting(2, "Passes over the rated pairs.", 1)
    batch_pairs: int = setting(5, "Pairs in one step.", 1)
    learning_rate: float = setting(2e-6, "Learning rate at the start. It falls linearly to 0.", 0, 1)
    folds: int = setting(5, "Folds of the validation.", 2)
    one_fold: bool = setting(False, "Run the first fold only, and keep its model instead of training on all pairs.")
    seeds: int = setting(1, "Seeds with which each training is repeated.", 1)
    ablation: bool = setting(False, "Also validate the other windows of Table 3, and training without translations.")
    pair_language: str = setting("en", "Keep the pairs in this language, if the table names languages; or all.")


@dataclass(frozen=True)
class Embedding:
    """Entities and their vectors (--method events)"""

    embedding_preset: Literal["paper"] | None = setting(None, "paper: the settings of Ishlach and others.")
    embedding_period: Literal["week", "month", "quarter", "year"] = setting("month", "Span of one set of vectors.")
    embedding_seed: int = setting(0, "Seed of the pool, GloVe and the network.", 0)
    event_column: str | None = setting(None, "Column with your own event labels. By default, GDELT's events.")
    period_sample: int = setting(30_000, "Most articles of a period that are trained on or scored.", 10)
    name_matching: Literal["typos", "hamming", "none"] = setting("typos", "Which near spellings are one name.")
    hamming_distance: int = setting(2, "Letters in which two names may differ under hamming matching.", 1, 5)
    pruning: Literal["share", "counts"] = setting("share", "Drop rare entities by --kept-share or by the four counts.")
    kept_share: float = setting(0.33, "Share of each kind of entity, commonest first, that gets a vector.", 0.01, 1)
    min_theme_uses: int = setting(20, "Uses that a theme needs when pruning by counts.", 1)
    min_person_uses: int = setting(75, "The same for a person.", 1)
    min_organisation_uses: int = setting(50, "The same for an organisation.", 1)
    min_date_uses: int = setting(25, "The same for a date.", 1)
    min_entities: int = setting(4, "Entities and themes that an article needs to be trained on or scored.", 2)
    pool_periods: int = setting(6, "Earlier periods whose articles are pooled with a period's own.", 0, 120)
    pool_decay: float = setting(0.5, "Factor by which the pooled share falls with each period back.", 0, 1)
    glove_dimensions: int = setting(175, "Length of an entity's vector.", 2, 1000)
    glove_rate: float = setting(0.15, "GloVe's learning rate.", 0.0001, 1)
    glove_max_loss: float = setting(10.0, "Clip on one pair's weighted error.", 0.01)
    glove_full_count: int | None = setting(
        None, "Shared articles that give a pair full weight (x_max). By default, 1 in 2,000.", 1
    )
    glove_power: float = setting(0.75, "Exponent of the weight below that count.", 0, 1)
    glove_epochs: int = setting(25, "Most passes over the pairs. Training stops once a pass gains under 1%.", 1)
    sif_smoothing: float = setting(0.001, "SIF's a, in the weight a / (a + frequency).", 1e-9)
    overlap_share: float = setting(0.9, "Weight of shared names, against SIF, in our representation.", 0, 1)


@dataclass(frozen=True)
class Triplets:
    """The triplet network and its test (`events evaluate`)"""

    train_share: float = setting(0.7, "Share of a period's events, earliest first, that are trained on.", 0.05, 0.95)
    triplet_batches: int | None = setting(None, "Batches. By default, one for each training article, to 10,000.", 1)
    triplet_rate: float = setting(0.0015, "Adam's learning rate.", 1e-6, 1)
    triplet_margin: float = setting(1.0, "Margin of the loss, in squared distance.", 0)
    triplet_l2: float = setting(0.0001, "Weight of the L2 penalty.", 0, 1)
    random_triplets: int = setting(50, "Random triplets in a batch.", 1, 1000)
    hard_triplets: int = setting(14, "Hard triplets in a batch.", 0, 1000)
    spare_triplets: int = setting(64, "Further triplets that are drawn to mine the hard ones from.", 0, 10_000)


RULE_OF_METHOD = {"paper": "paper"}  # story methods that bring a storm rule of their own
PAPER_EMBEDDING = {"name_matching": "hamming", "pruning": "counts", "period_sample": 10_000_000}
PAPER_EMBEDDING |= {"glove_rate": 0.05, "glove_full_count": 100, "triplet_batches": 10_000}
