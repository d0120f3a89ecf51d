"""The Python examples in the manual are tests, so that they cannot go stale."""

import re
from pathlib import Path

PAGES = [Path(__file__).parents[2] / page for page in ("README.md", "docs/guides/python.md")]


def test_the_examples_pass(pytester):
    """Each is a file of its own, as it would be for a reader."""
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    examples = re.findall(r"^```python\n(.*?)^```$", text, re.M | re.S)
    pytester.makepyfile(**{f"test_example_{n}": example for n, example in enumerate(examples)})
    result = pytester.runpytest_subprocess("--strict-markers")
    assert result.ret == 0
    assert result.parseoutcomes()["passed"] >= "".join(examples).count("def test_") > 0
