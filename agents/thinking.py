"""Removes the thinking that a server left in a reply's text, where a draft verdict would be read as the answer."""

import re
from collections.abc import Callable

_NAME = r"(?:\w{1,20}[:_-])?(?:think|thought|reason|reflect|analysis|scratch|monologue|deliberat)[\w-]{0,20}"
_TAG = re.compile(
    rf"""(?P<close>
            </{_NAME}\s*> | \[/{_NAME}\] | \u25c1/{_NAME}\u25b7 | <\|(?:/|end_(?:of_)?){_NAME}\|> | <channel\|>
            | <unused\d+>(?!{_NAME}) | <\|inner_suffix\|>
        )
        | (?P<final> <\|channel\|>final.{{0,60}}?<\|message\|> | assistantfinal )
        | <{_NAME}(?:\s[^<>]{{0,200}})?> | \[{_NAME}\] | \u25c1{_NAME}\u25b7 | <\|(?:begin_of_)?{_NAME}\|>
        | (?: <\|channel\|?> | <unused\d+> ){_NAME} | <\|inner_prefix\|>
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CONTROL_TOKEN = re.compile(r"<\|[^|<>\s]{1,40}\|>|\[(?:BEGIN|START|END)[ _][A-Z_ ]{1,40}\]")
_LEADING_BLOCK = re.compile(
    r"\s*<(?!answer|final|report|response|result|output|finding|verdict)([\w:-]{1,40})(?:\s[^<>]{0,200})?>.*?</\1>",
    re.IGNORECASE | re.DOTALL,
)


def without_thinking(text: str, is_answer: Callable[[str], bool]) -> str:
    """Drop what tags mark as thinking, and a leading block with any other tag if an answer follows it."""
    kept, position, depth = "", 0, 0
    # A tag in a code span is one that the model is talking about.
    tags = [tag for tag in _TAG.finditer(text) if text[tag.start() - 1 : tag.start()] + text[tag.end() :][:1] != "``"]
    last_close = max((tag.start() for tag in tags if tag.lastgroup), default=-1)
    for tag in tags:
        if not depth:
            kept += text[position : tag.start()]
        position = tag.end()
        if tag["final"] or (tag["close"] and not depth):
            kept, depth = "", 0  # The chat template wrote the opening tag, so all so far was thinking.
        elif tag["close"]:
            depth = 0 if tag.start() == last_close else depth - 1
        elif depth or tag.start() < last_close or _opens_thinking(tag[0], kept):
            depth += 1
        else:
            kept += tag[0]
    if not depth:
        kept += text[position:]
    # Whatever a model's own control tokens are called, its answer is the last part that they mark off.
    kept = next((part for part in reversed(_CONTROL_TOKEN.split(kept)) if is_answer(part)), kept)
    block = _LEADING_BLOCK.match(kept)
    return kept[block.end() :] if block and is_answer(kept[block.end() :]) else kept


def _opens_thinking(tag: str, before: str) -> bool:
    """Return whether an unclosed tag begins thinking, and is not a word in a sentence or a [Reasoning] label."""
    is_label = tag.startswith("[") and tag != "[THINK]"
    return not is_label and not before.rpartition("\n")[2].strip()
