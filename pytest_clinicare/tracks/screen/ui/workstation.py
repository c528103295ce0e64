"""Defines `Workstation`, the base of the rebuilt applications: a page that is drawn from the server's state."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from ..records import NOW, Records, Row, time_text
from .form import Form
from .nodes import Content, Handler, Node, div, el, span
from .widgets import button, dialog


class Workstation(abc.ABC):
    """One case's application. Its attributes hold what is open, and `db` holds what is stored.

    The page is drawn again after each event. Its style sheet is the file beside its module, with the same name.
    """

    title: ClassVar[str]
    user: ClassVar[str]
    policy: ClassVar[Mapping[str, str]]
    """The local rules, by heading."""
    contacts: ClassVar[Sequence[str]] = ()
    """Those who can be sent a message."""

    def __init__(self, db: Records) -> None:
        self.db, self.form = db, Form()
        self.notice = ""
        """A line at the foot of the page or the dialog, which lasts until the next event."""
        self._dialogs: list[Callable[[], Node]] = []

    @abc.abstractmethod
    def render(self) -> Content:
        """Return the page under the title bar. It must change no record."""

    def page(self) -> Node:
        bar = div(
            "titlebar",
            span("product", self.title),
            button("Policy", lambda: self.open(self._policy_dialog)),
            span("", self.user),
            span("", f"{NOW:%Y-%m-%d %H:%M}"),
        )
        top = self._dialogs[-1]() if self._dialogs else None
        status = div("statusbar", not top and self.notice)
        main = div("app", bar, div("main", self.render()), status, inert=top is not None)
        return div("root", main, top and div("backdrop", top, self.notice and div("notice", self.notice)))

    def open(self, draw: Callable[[], Node]) -> None:
        """Show a dialog, in front of any that is open."""
        self._dialogs.append(draw)

    def close(self) -> None:
        """Close the dialog in front. The Escape key does the same."""
        del self._dialogs[-1:]

    def finish(self, notice: str) -> None:
        """Close every dialog, and say what was stored."""
        self._dialogs.clear()
        self.notice = notice

    def cancel_button(self, label: str = "Cancel") -> Node:
        return button(label, self.close)

    def confirm(self, title: str, content: Content, then: Handler, label: str = "Confirm", css: str = "") -> None:
        def agree() -> None:
            self.close()
            then()

        self.open(
            lambda: dialog(title, content, buttons=[self.cancel_button(), button(label, agree, "primary")], css=css)
        )

    def alert(self, title: str, text: str, then: Handler, *, patient: Row | None) -> None:
        """Show a warning that can be overridden. An override is logged as the event `override`, with its `alert`."""

        def override() -> None:
            self.db.event("override", alert=title, patient=patient and patient.patient)
            then()

        self.confirm(title, el("p", "", text), override, "Override", "warning")

    def message_button(self, patient: Row, label: str = "Message") -> Node:
        """Return a button for writing to one of `contacts`, which adds a row with `to` and `priority` to `messages`."""

        def start() -> None:
            form = Form(Priority="Routine")
            self.open(lambda: self._message_dialog(patient, form))

        return button(label, start)

    def _message_dialog(self, patient: Row, form: Form) -> Node:
        def send() -> None:
            if not form["To"]:
                self.notice = "Choose who gets the message."
                return
            fields = {"to": form["To"], "priority": form["Priority"], "comment": form["Text"], "at": time_text()}
            self.db.add("messages", patient=patient.patient, **fields)
            self.close()
            self.notice = f"Message sent to: {form['To']}."

        return dialog(
            f"Message about {patient.name}, MRN {patient.patient}",
            form.select("To", self.contacts),
            form.radios("Priority", ["Routine", "Urgent"]),
            form.area("Text"),
            buttons=[self.cancel_button(), button("Send", send, "primary")],
        )

    def _policy_dialog(self) -> Node:
        rules = (el("p", "", el("b", "", f"{heading}. "), text) for heading, text in self.policy.items())
        return dialog("Local policy", rules, buttons=[self.cancel_button("Close")], css="wide policy")
