"""This package finds secrets in four ways: by their shape, by the name before them, by their place and by their company.

Every text that we archive or show comes through here, also in hooks. So a pattern is compiled only once a plain search
for a word has shown that it may match, and every repetition is bounded or anchored, which keeps the time linear.
"""

Span = tuple[int, int]
