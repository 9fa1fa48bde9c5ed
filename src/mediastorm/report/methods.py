"""A study's methods in words, ready to paste into a paper."""

import polars as pl

from mediastorm.analyses.catalogue import FEWEST_STORMS
from mediastorm.analyses.gatekeeping import REACH
from mediastorm.analyses.influence import LEAD_DAYS, SHUFFLES
from mediastorm.report.source import Source
from mediastorm.storms.rules import RULES
from mediastorm.wording import EVENTS_PAPER, STORMS_PAPER, count, listed, percent, span

EDITS = {"rename": "renaming", "merge": "merger", "split": "split", "redate": "new date range", "drop": "removal"}
EDITS |= {"exclude": "article exclusion"}
REFERENCES = {
    EVENTS_PAPER: "Ishlach, K., Ben-David, I., Fire, M., and Rokach, L. (2024). A novel method for news article "
    "event-based embedding. arXiv:2405.13071.",
    STORMS_PAPER: "Litterer, B., Jurgens, D., and Card, D. (2023). When it rains, it pours: Modeling media storms and "
    "the news ecosystem. Findings of the Association for Computational Linguistics: EMNLP 2023, 6346–6361. "
    "https://doi.org/10.18653/v1/2023.findings-emnlp.420",
}


def methods(source: Source) -> list[str]:
    """Return the paragraphs, and then the references that they cite."""
    paragraphs = [f"{_corpus(source)} {source.describe_stories()}", _storms(source)]
    if source.table("storms").height and not source.why_not("storm_list"):
        paragraphs.append(_analyses(source))
    return [*paragraphs, *(reference for cited, reference in REFERENCES.items() if cited in " ".join(paragraphs))]


def _corpus(source: Source) -> str:
    audit, version = source.audit, source.manifest.versions["mediastorm"]
    first, last = audit.daily["day"].sort().gather([0, -1])
    left_out = {
        "same-outlet repeat": audit.outlets["duplicates"].sum(),
        "filtered-out row": audit.rejects.filter(filtered=True)["rows"].sum(),
        "unusable row": audit.rejects.filter(filtered=False)["rows"].sum(),
    }
    counts = [count(int(number), noun) for noun, number in left_out.items() if number]
    return (
        f"We analysed {count(int(audit.outlets['articles'].sum()), 'article')} from "
        f"{count(audit.outlets.height, 'outlet')}, dated {span(first, last)} ({source.settings.reading.timezone}), "
        f"with mediastorm {version}."
    ) + (f" This excludes {listed(counts)}." if counts else "")


def _storms(source: Source) -> str:
    rule, manifest, storms = source.settings.storms, source.manifest, source.table("storms")
    said = [
        f"Adapting {STORMS_PAPER}, who build on Boydstun et al. (2014), we took an outlet to be in storm mode when "
        f"something had at least {100 * rule.min_share:g}% of its articles in a window of "
        f"{count(rule.window_days, 'day')}, counting only windows with {count(rule.min_window_articles, 'article')} "
        "or more."
    ]
    if "totals" in manifest.tables:
        said.append("Shares were taken of each outlet’s total daily output, which we supplied separately.")
    elif manifest.search:
        said.append("The corpus was treated as a search’s hits. Without outlets’ totals, storm mode was unknown.")
    said.append(RULES[rule.rule].describe(source.settings, scored="marginal" in storms.columns))
    if edits := [count(number, EDITS[kind]) for kind, number in manifest.edits.items()]:
        said.append(f"We then edited the storms by hand ({listed(edits)}), without applying the rule again.")
    found = f"{count(storms.height, 'storm')} with {count(int(storms['articles'].sum()), 'article')}"
    said.append(f"This gave {found if storms.height else 'no storm'}.")
    if cut_off := int(storms["cut_off"].sum()):
        said.append(f"Durations and peaks leave out {count(cut_off, 'storm')} cut off by the corpus’s edges.")
    if "robustness" in storms.columns and storms.height:
        said.append(
            f"In a sweep of thresholds, the median storm was found under "
            f"{percent(storms.select(pl.median('robustness')).item())} of the settings tried."
        )
    return " ".join(said)


def _analyses(source: Source) -> str:
    settings = source.settings.analyses
    said = [f"The analyses are adapted from {STORMS_PAPER}."]
    if not source.why_not("topics"):
        said.append(
            f"We fitted latent Dirichlet allocation (Blei et al., 2003) with {source.table('topics').height} topics, "
            "by collapsed variational Bayes on a sample of bounded size. Each article took its top topic, and each "
            "storm the topic with the highest summed share."
        )
    if not source.why_not("gatekeeping"):
        said.append(
            "For gatekeeping, we took that topic’s share of the output of each outlet that covered a storm, from "
            f"{REACH} days before its start to {REACH} after, with and without the storm’s articles and the rest of "
            "their stories, and compared its rise with that around placebo dates on the same weekday."
        )
    if not source.why_not("influence"):
        said.append(
            f"Among up to {settings.network_outlets} outlets with most storm articles, one led another if it had "
            f"published on a storm in the {LEAD_DAYS} days before the other’s first article; ties counted for neither. "
            f"We compared net leads with {SHUFFLES} shuffles that kept each outlet’s count in each storm, with and "
            f"without wire copy (articles at different outlets with a cosine of {settings.wire_similarity:g} or more)."
        )
    if source.table("storms").height < FEWEST_STORMS:
        said.append(f"With under {FEWEST_STORMS} storms, we give no intervals or tests.")
    else:
        said.append("Intervals are 95% bootstrap intervals, resampling storms.")
    return " ".join([*said, f"The random seed was {settings.seed}. The results are associations, not causal effects."])
