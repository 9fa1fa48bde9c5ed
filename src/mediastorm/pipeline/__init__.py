"""The stages of a run, in order. Each names its files for what they depend on, and skips those that exist.

`ingest` has stored the articles by then, and `study.report` writes the report afterwards.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mediastorm.pipeline.context import Run
    from mediastorm.storage.manifest import Manifest


def run_stages(run: "Run", manifest: "Manifest") -> "Manifest":
    """Add each stage's tables to a manifest. A stage is imported only when it is reached, since some load slowly."""
    from mediastorm.pipeline.stories import find_stories

    stories = find_stories(run)  # vectors, episodes and links, or what another story method does instead
    manifest = manifest.with_tables(stories.tables)
    if manifest.until == "stories":
        return manifest

    from mediastorm.pipeline.edits import with_edited_storms
    from mediastorm.pipeline.storms import StormFinder

    manifest = with_edited_storms(StormFinder(run, stories), manifest)  # the rule's storms, then the user's edits
    if manifest.until == "storms":
        return manifest

    from mediastorm.pipeline.analyses import with_analyses
    from mediastorm.pipeline.marks import mark_articles

    manifest = manifest.with_tables(mark_articles(run))  # each article's topics, and whether it is wire copy
    return with_analyses(run, manifest)
