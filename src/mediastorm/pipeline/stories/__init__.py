"""The stage from articles to stories. Each value of the setting `method` is a module here, with a `METHOD`."""

import importlib
from dataclasses import replace

from mediastorm.pipeline.context import Run
from mediastorm.pipeline.stories.method import Grouping, StoryMethod
from mediastorm.settings import Settings


def method_of(settings: Settings) -> StoryMethod:
    name = "coded" if settings.stories.story_column else settings.stories.method
    method: StoryMethod = importlib.import_module(f"{__name__}.{name}").METHOD
    return method


def find_stories(run: Run) -> Grouping:
    """Return what the run's method builds, with the tables `stories` and `article_stories` among its own."""
    from mediastorm.pipeline.stories.tables import story_tables

    grouping = method_of(run.settings).build(run)
    return replace(grouping, tables=story_tables(run, grouping) | grouping.tables)
