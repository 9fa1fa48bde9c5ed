"""What a reader would see of a text that may hold HTML."""

import html

import polars as pl

_ENTITY = r"&#?[0-9A-Za-z]{2,8};"
_SIGN_OF_MARKUP = rf"<[/!A-Za-z]|{_ENTITY}"
_ATTRIBUTES = r"""(?:\s(?:"[^"]*"|'[^']*'|[^<>])*?)?/?"""
_UNSEEN = r"(?is)<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>"
_TAG_WITHIN_A_LINE = rf"(?i)</?(?:a|b|i|u|em|strong|span|sub|sup){_ATTRIBUTES}>"
_TAG = rf"(?i)</?[a-z][a-z0-9:-]*{_ATTRIBUTES}>|<!doctype[^<>]*>"
_TAG_CUT_SHORT = r"(?i)</?[a-z]+(?:\s+[a-z-]+=[^<>]*|[ /]*(?:…|\.\.\.))$"  # where a feed ends the text


def visible_start(texts: pl.Series, characters: int) -> pl.Series:
    """Return the first characters that are left of each text without its HTML. Only texts with any are copied."""
    starts = texts.str.slice(0, characters)
    if not len(rows := starts.str.contains(_SIGN_OF_MARKUP).arg_true()):
        return starts
    visible = _without_html(texts.gather(rows))
    if len(escaped := visible.str.contains(_SIGN_OF_MARKUP).arg_true()):  # feeds write a tag as &lt;p&gt;
        visible = visible.scatter(escaped, _without_html(visible.gather(escaped)))
    return starts.scatter(rows, visible.str.slice(0, characters))


def _without_html(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(_UNSEEN, "\n").str.replace_all(_TAG_WITHIN_A_LINE, "")
    texts = texts.str.replace_all(rf"(?:(?:{_TAG})\s*)+", "\n").str.replace(_TAG_CUT_SHORT, "")
    entities = texts.str.extract_all(_ENTITY).explode(empty_as_null=False).drop_nulls().unique().to_list()
    characters = [html.unescape(entity).replace("\xa0", " ") for entity in entities]
    return (texts.str.replace_many(entities, characters) if entities else texts).str.strip_chars()
