import pytest

from misstep.features.program.markup import statement_text


@pytest.mark.parametrize(
    "text",
    [
        "if a<b and c>d, return a List<int>",
        "for i<n: print(Map<K, V>)",
        "# Title\n\n```python\nx = a <b\n```\n",
        "Olá <nome>, <script> and </close> and <?x and <![y and <!-- open",
        'a <a href="never closed> b',
    ],
)
def test_text_that_is_not_html_is_kept(text):
    assert statement_text(text) == text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ('<P dir="ltr">Is <b>a</b><b?</P>\r\n<p>1&nbsp;&lt; 2<br/>\n3</p>', "Is a<b?\n1 < 2\n3\n"),
        ('<img alt="a > b" hidden><!-- draft -->&lt;p&gt; &amp;lt;', "<p> &lt;"),
        ("10<sup>5</sup> and a<sub>i</sub>", "10^5 and a_i"),
        ("<pre>abc</pre>", "```\nabc```\n"),
    ],
)
def test_html_becomes_text(page, text):
    assert statement_text(page) == text
