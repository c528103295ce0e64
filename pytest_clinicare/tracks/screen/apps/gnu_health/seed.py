"""Writes a case's records into a copy of the template database."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from ...records import Records, Row, time_text
from .schema import REFERENCES, TABLES

HOSPITAL = "Larchmont General Hospital"
LOGIN = "resident"
_GROUPS = ("Health Doctor", "Health Nurse")
_PRODUCT_KINDS = {"drugs": {"is_medicament": True}, "beds": {"is_bed": True}, "lab_tests": {}}


def row_id(row: Row) -> int:
    """Return the id that a row has in GNU Health."""
    return int(row.key.rpartition("/")[2])


def seed(database: sqlite3.Connection, records: Records, session_key: str) -> int:
    """Store the records, sign in the first member of staff with the key, and return the id of that user."""
    with database:
        writer = _Writer(database)
        user = writer.add_hospital_and_user(session_key)
        for table in TABLES:
            writer.add_table(table, records.rows(table), user)
    return user


class _Writer:
    """Inserts rows with SQL, which takes milliseconds where GNU Health's own models take seconds."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._types: dict[str, dict[str, str]] = {}
        self._ids: dict[str, dict[str, int]] = {}

    def add_hospital_and_user(self, session_key: str) -> int:
        party = self._insert("party_party", name=HOSPITAL, code="hospital", is_institution=True)
        currency = self._insert("currency_currency", name="Dollar", code="USD", symbol="$", digits=2, rounding=b"0.01")
        company = self._insert("company_company", party=party, currency=currency, timezone="UTC")
        self._insert(
            "gnuhealth_institution", party=party, code="LGH", institution_type="hospital", public_level="public"
        )
        ((menu,),) = self._database.execute("SELECT menu FROM res_user WHERE login = 'admin'")
        user = self._insert(
            "res_user", name="Dr. Ashworth", login=LOGIN, menu=menu, company=company, company_filter="one"
        )
        self._insert("res_user-company_company", user=user, company=company)
        groups = dict(self._database.execute("SELECT name, id FROM res_group"))
        for name in _GROUPS:
            self._insert("res_user-res_group", user=user, group=groups[name])
        self._set_up_menu(user, groups[_GROUPS[0]])
        self._configure()
        self._insert("ir_session", key=session_key, create_uid=user, create_date=time_text())
        return user

    def _configure(self) -> None:
        # Goals give dates in this form, in which the day and the month cannot be confused.
        self._database.execute("UPDATE ir_lang SET date = '%Y-%m-%d' WHERE code = 'en'")
        # Printing needs LibreOffice, and its file could not be shown.
        self._database.execute("DELETE FROM ir_action_keyword WHERE keyword = 'form_print'")
        # The help pages hold the hospital's policies, which a doctor cannot edit.
        self._database.execute("DELETE FROM gnuhealth_help")
        ((pages,),) = self._database.execute("SELECT id FROM ir_model WHERE model = 'gnuhealth.help'")
        self._insert("ir_model_access", model=pages, perm_read=True)

    def _set_up_menu(self, user: int, doctors: int) -> None:
        ((top,),) = self._database.execute("SELECT id FROM ir_ui_menu WHERE name = 'Health' AND parent IS NULL")
        menus = dict(self._database.execute("SELECT name, id FROM ir_ui_menu WHERE parent = ?", [top]))
        # Doctors may read results, but by default have no menu for them.
        self._insert("ir_ui_menu-res_group", menu=menus["Laboratory"], group=doctors)
        unfolded = json.dumps([[top], [top, menus["Laboratory"]], [top, menus["Hospitalizations"]]])
        tree = {"model": "ir.ui.menu", "domain": '[["parent","=",null]]', "child_name": "childs"}
        self._insert("ir_ui_view_tree_state", user=user, nodes=unfolded, selected_nodes="[]", **tree)

    def add_table(self, table: str, rows: list[Row], user: int) -> None:
        self._ids.clear()
        for row in rows:
            fields = dict(row.fields)
            if table == "staff":
                own = {"is_healthprof": True, "internal_user": user if row is rows[0] else None}
                fields = {"party": self._person(row.name, f"S{row_id(row):04}", gender="nd", **own)}
            elif table == "patients":
                own = {"gender": fields.pop("sex").lower(), "dob": fields.pop("dob"), "is_patient": True}
                fields["party"] = self._person(fields.pop("name"), row.patient, **own)
                del fields["age"], fields["weight"], fields["height"]
            elif table in _PRODUCT_KINDS:
                template = self._insert("product_template", name=row.name, type="goods", default_uom=1)
                product = self._insert("product_product", template=template, **_PRODUCT_KINDS[table])
                fields |= {"product_id": product} if table == "lab_tests" else {"product": product}
                if table != "lab_tests":
                    del fields["name"]
            self._insert(TABLES[table], id=row_id(row), **self._as_columns(TABLES[table], fields))

    def _person(self, name: str, number: str, **fields: Any) -> int:
        family, given = name.split(", ")
        own = {"ref": number, "code": number, "federation_account": f"XXX{number}", "fed_country": "XXX"}
        party = self._insert("party_party", name=given, lastname=family, is_person=True, **own, **fields)
        self._insert("gnuhealth_person_name", party=party, given=given, family=family, use="official")
        return party

    def _as_columns(self, table: str, fields: dict[str, Any]) -> dict[str, Any]:
        columns = self._columns(table)
        if "patient" in fields and "patient" not in columns:
            mrn = fields.pop("patient")
            fields |= {"patient_id": mrn} if "patient_id" in columns else {}
        own = {"institution": 1} if "institution" in columns else {}
        return own | {name: self._id(name, value) if name in REFERENCES else value for name, value in fields.items()}

    def _id(self, column: str, name: str | None) -> int | None:
        if column not in self._ids:
            self._ids[column] = {each: key for key, each in self._database.execute(REFERENCES[column])}
        return None if name is None else self._ids[column][name]

    def _columns(self, table: str) -> Mapping[str, str]:
        if table not in self._types:
            self._types[table] = dict(self._database.execute("SELECT name, type FROM pragma_table_info(?)", [table]))
        return self._types[table]

    def _insert(self, table: str, /, **fields: Any) -> int:
        columns = self._columns(table)
        defaults: dict[str, Any] = {name: name == "active" for name, kind in columns.items() if kind == "BOOLEAN"}
        values = defaults | {"create_uid": 0, "create_date": time_text(days=-30)} | fields
        values |= {
            name: f"{value}:00" for name, value in values.items() if value and columns[name] in ("TIMESTAMP", "TIME")
        }
        names, marks = ", ".join(f'"{name}"' for name in values), ", ".join("?" * len(values))
        key = self._database.execute(f'INSERT INTO "{table}" ({names}) VALUES ({marks})', [*values.values()]).lastrowid
        assert key is not None
        return key
