"""Running a study on a corpus."""

from pathlib import Path
from typing import Any

from mediastorm.api.finishing import finish, read_side_tables, working_on
from mediastorm.corpus.inputs import find_inputs
from mediastorm.pipeline.ingest.replacing import replace_articles
from mediastorm.pipeline.stories import method_of
from mediastorm.settings import RunOptions, Settings
from mediastorm.storage.folder import StrPath
from mediastorm.study.results import Study


def run(inputs: object, study: StrPath, **keywords: Any) -> Study:
    """Find the stories and storms of files, folders or data frames, and keep them in a study folder.

    Keyword arguments are named as the command's flags are: every setting, and the options in `settings.RunOptions`,
    such as `outlets`, `totals`, `config`, `until` and `progress`. Settings override those in the TOML file `config`.
    """
    options, values = RunOptions.among(keywords)
    settings = Settings.of(values, options.config)
    settings = method_of(settings).settle(settings, options.encoder)
    sources, side_tables = find_inputs(inputs), read_side_tables(options, settings)
    with working_on(Path(study).expanduser(), options) as (folder, workers):
        corpus, manifest = replace_articles(folder, sources, settings.reading, workers)
        return finish(folder, corpus, manifest, side_tables, settings, options, workers)
