"""Defines `TrytonPilot`, with which a scripted route works Tryton's web client by coordinates and keys."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ...controls import Controls, RouteError

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

T = TypeVar("T")
Target = Callable[["Page"], "Locator"]
ListRow = dict[str, Any]
_ROWS = "table.tree > tbody > tr:has(td[data-title]):visible"
_READ_ROWS = """rows => rows.map((row, index) => {
  const cells = { index };
  for (const cell of row.querySelectorAll("td[data-title]")) {
    const title = cell.dataset.title.replace(/: $/, ""), box = cell.querySelector(".widget input[type=checkbox]");
    const text = cell.innerText.trim();
    cells[title] = box ? box.checked : title in cells ? `${cells[title]} ${text}` : text;
  }
  return cells;
})"""


def _front(page: Page) -> Locator:
    """Return the dialog that is on top, or else the open tab."""
    dialogs = page.locator(".modal.in:visible")
    return dialogs.last if dialogs.count() else page.locator("#tabcontent > .tab-pane.active")


def _inside(selector: str) -> Target:
    return lambda page: _front(page).locator(selector).locator("visible=true").first


def _field(name: str) -> Target:
    return _inside(f":is(input, select, textarea)[name={name}]")


class TrytonPilot:
    """A field is named as in GNU Health's model, and anything else by its label."""

    def __init__(self, controls: Controls, application: object) -> None:
        self._controls = controls

    # Reading

    def rows(self, **where: object) -> list[ListRow]:
        """Return the rows of the list in front that have these cells, by column title. `index` is a row's place."""
        found: list[ListRow] = self._controls.read(lambda page: _front(page).locator(_ROWS).evaluate_all(_READ_ROWS))
        return [row for row in found if all(row[name.replace("_", " ")] == value for name, value in where.items())]

    def row(self, **where: object) -> ListRow:
        """Return the first row that has these cells."""
        if not (found := self.rows(**where)):
            raise RouteError(f"The list has no row with {where}.")
        return found[0]

    def value(self, field: str) -> str:
        return self._read(_field(field), lambda found: found.input_value())

    def is_ticked(self, field: str) -> bool:
        return self._read(_field(field), lambda found: found.is_checked())

    # Moving about

    def menu(self, item: str) -> None:
        """Open an item of the menu, unless its tab is in front."""
        if (
            self._controls.read(lambda page: page.locator(f"#tablist > .active :text-is({json.dumps(item)})").count())
            == 0
        ):
            self._click(lambda page: page.locator(f"#menu [title={json.dumps(item)}]"))

    def show_list(self) -> None:
        """Go back to the tab's list, if it shows a form."""
        if not self._controls.read(lambda page: _inside(".filter-box")(page).count()):
            self.toolbar("Switch")

    def select(self, row: ListRow) -> None:
        self._click(self._cell(row))

    def open(self, row: ListRow) -> None:
        self._click(self._cell(row), count=2)

    def page(self, title: str) -> None:
        """Turn to a page of the form."""
        tab = _inside(f"[role=tab]:has-text({json.dumps(title)})")
        if not self._read(tab, lambda found: found.locator("xpath=parent::*[contains(@class, 'active')]").count()):
            self._click(tab)

    def related(self, item: str) -> None:
        """Open the records of a kind that belong to the selected one."""
        self._click(_inside("#relate"))
        self._click(_inside(f".dropdown-menu a:text-is({json.dumps(item)})"))

    def toolbar(self, title: str) -> None:
        """Press one of the tab's own buttons, such as New, Save or Switch."""
        self._click(_inside(f".toolbar button[title={json.dumps(title)}]"))

    # Entering data

    def press(self, label: str) -> None:
        self._click(lambda page: _front(page).get_by_role("button", name=label, exact=True).last)

    def add_line(self) -> None:
        """Add a row to the list that is inside the form."""
        self._click(_inside(".form-one2many button[title=New]"))

    def tick(self, field: str, ticked: bool = True) -> None:
        if self.is_ticked(field) != ticked:
            self._click(_field(field))

    def fill(self, field: str, text: object) -> None:
        self._click(_field(field), count=3 if self.value(field) else 1)
        self._controls.call("type_text", text=str(text))

    def pick(self, field: str, name: str, typed: str | None = None) -> None:
        """Type a record's code, or the start of its name, into a field, and click the name among the completions."""
        self.fill(field, typed or name.partition(" : ")[0][:14])
        self._click(_inside(f".dropdown-menu .completion span:text-is({json.dumps(name)})"))

    def choose(self, field: str, option: str) -> None:
        self._click(_field(field))
        self._click(lambda page: _field(field)(page).locator(f"option:text-is({json.dumps(option)})"))

    def _read(self, target: Target, function: Callable[[Locator], T]) -> T:
        def read(page: Page) -> T:
            # The client has settled, so what is missing now will not come.
            if not (found := target(page)).count():
                raise RouteError(f"The page has no {found}.")
            return function(found)

        return self._controls.read(read)

    def _click(self, target: Target, count: int = 1) -> None:
        self._read(target, bool)
        self._controls.click(target, count)

    def _cell(self, row: ListRow) -> Target:
        # A click on a link would open the record that it names, and not the row's own.
        plain = "td[data-title]:visible:not(:has(a, input))"
        return lambda page: _front(page).locator(_ROWS).nth(row["index"]).locator(plain).first
