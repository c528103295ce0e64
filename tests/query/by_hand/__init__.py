"""Answers a question's spec in plain Python, with exact fractions.

It is a second opinion on the reference queries, so it follows the questions' wording and the conventions, and shares
only the code sets with the generator. When the two differ, let the wording decide which to change.
"""

from .asks import answer
from .records import Records

__all__ = ["Records", "answer"]
