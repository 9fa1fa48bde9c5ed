import polars as pl
import pytest

from mediastorm.corpus.visible import visible_start


@pytest.mark.parametrize(
    ("text", "visible"),
    [
        (
            '<div class="entry"><img src="a.jpg" alt="1 > 0" /><p>Quay <b>sh</b>ut</p><p>today</p></div>',
            "Quay shut\ntoday",
        ),
        ("<style>p {color: red}</style><!-- <b> -->Quay<script>if (a<b) go()</script>", "Quay"),
        ("Caf&eacute;s &amp; bars&#8217;&nbsp;trade", "Cafés & bars’ trade"),
        ("&lt;p&gt;Fish &amp;amp; chips&lt;/p&gt;", "Fish & chips"),
        ('Quay shut <a href="https://exam…', "Quay shut"),
        ("<p></p>", ""),
        (
            "AT&T; says 3 < 4 and x<y holds, to <ann@example.org>",
            "AT&T; says 3 < 4 and x<y holds, to <ann@example.org>",
        ),
    ],
)
def test_html_is_no_part_of_a_body(text, visible):
    assert visible_start(pl.Series(["Plain", text]), 100).to_list() == ["Plain", visible]


def test_characters_are_counted_without_the_html_and_the_article_keeps_its_text():
    texts = pl.Series([f'<img src="{"x" * 500}">Quay shut today'])
    assert visible_start(texts, 9).to_list() == ["Quay shut"]
    assert texts[0].startswith("<img")
