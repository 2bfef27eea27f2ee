import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.pipelines.overview.statements import statement_html


@pytest.mark.parametrize(
    ("statement", "html"),
    [
        ("Print `<b>` and **stop**.", "<p>Print <code>&lt;b&gt;</code> and <strong>stop</strong>.</p>"),
        ("In `f`, __init__ takes 2*x*y and List<int>.", "__init__ takes 2*x*y and List&lt;int&gt;."),
        ("Print:\n  *\n ***\n- done", '<p class="as-typed">Print:\n  *\n ***\n- done</p>'),
        ("Say:\r\n```\r\n  a < b\r\n```", "<pre><code>  a &lt; b\n</code></pre>"),
        ("<p>Use 10<sup>5</sup> &amp; <tt>n</tt></p>", "<p>Use 10<sup>5</sup> &amp; <code>n</code></p>"),
        ("See [the rules](https://example.org/a).", "See the rules (https://example.org/a)."),
        ("![plot](https://example.org/a.png)", "(a picture, not shown here)"),
        ("Find $n! = 1\\cdot 2$ for $5 or $6.", "Find <code>n! = 1· 2</code> for $5 or $6."),
        ("| n | out |\n|---|---|\n| 1 | 2 |", "<td>2</td>"),
    ],
)
def test_a_statement_reads_as_its_author_meant(statement, html):
    assert html in statement_html(statement)


PARTS = [
    *("<script>", "</script>", "<img src=x onerror=y>", "<a href='javascript:x'>", "<b style='x'>", "</b>", "<!--"),
    *("</details>", "</div>", "<table>", "<td>", "</p>", "<pre>", "<style>", "`", "```", "\n", "\n\n", "*", "**", "$"),
    *("[a](b)", "&lt;", "<", ">", "x", " ", "\ud800"),
]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_any_statement_is_inert_and_closes_its_tags(statement):
    unclosed = []

    class Checker(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert re.fullmatch("p|b|br|em|strong|code|pre|table|td|ul|li|blockquote", tag)
            assert attributes in ([], [("class", "as-typed")])
            unclosed.extend([tag] * (tag != "br"))

        def handle_endtag(self, tag):
            assert unclosed.pop() == tag

    Checker().feed(statement_html(statement).encode().decode())
    assert unclosed == []
