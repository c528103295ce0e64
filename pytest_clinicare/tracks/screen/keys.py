"""Translates the names that vendors and X11 give to keys into Playwright's."""

from __future__ import annotations

import re
import string

from ..._errors import ToolError
from ..._text import clip

_SPELLINGS = {
    "Control": "ctrl ctl controll controlr ctrll ctrlr controlormeta cmd command meta metal super superl win",
    "Shift": "shiftl shiftr",
    "Alt": "altl altr option",
    "Enter": "return kpenter numpadenter",
    "Escape": "esc",
    "Backspace": "",
    "Delete": "del",
    "Insert": "ins",
    "Tab": "",
    "Space": "spacebar",
    "Home": "",
    "End": "",
    "PageUp": "pgup prior",
    "PageDown": "pgdn pgdown next",
    "ArrowUp": "up",
    "ArrowDown": "down",
    "ArrowLeft": "left",
    "ArrowRight": "right",
    "CapsLock": "",
    "ContextMenu": "menu",
    **{f"F{number}": "" for number in range(1, 13)},
    **{digit: f"kp{digit} digit{digit} numpad{digit}" for digit in string.digits},
    **{letter: f"key{letter}" for letter in string.ascii_lowercase},
    "+": "plus kpadd",
    "-": "minus kpsubtract",
    "=": "equal",
    ".": "period kpdecimal",
    ",": "comma",
    "/": "slash",
    "\\": "backslash",
    ";": "semicolon",
    ":": "colon",
    "[": "bracketleft",
    "]": "bracketright",
}
_KEYS = {spelling: key for key, others in _SPELLINGS.items() for spelling in (key.lower(), *others.split())}


def read_chord(text: str) -> list[str]:
    """Return the keys of a chord such as "ctrl+a". The command key of a Mac is read as Control."""
    names = [" "] if text == " " else re.split(r"(?<=[^+])\+(?=.)", text.strip())
    keys = [_key(name.strip() or name) for name in names]
    # Vendors write ctrl+A for what has no Shift in it.
    return [key.lower() if len(key) == 1 and len(keys) > 1 and "Shift" not in keys else key for key in keys]


def _key(name: str) -> str:
    if len(name) == 1 and " " <= name <= "~":
        return name
    if key := _KEYS.get(re.sub(r"[_ -]", "", name.lower())):
        return key
    raise ToolError(f"Unknown key {clip(name, 40)!r}. Give one key or chord, such as Enter, PageDown or ctrl+a.")
