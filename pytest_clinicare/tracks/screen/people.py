"""Defines `Setup`, with which a task draws its synthetic patients and staff and fills the records."""

from __future__ import annotations

import random
from datetime import timedelta
from typing import Any

from .records import NOW, Records, Row

_FAMILY = """Abara Acosta Adeyemi Ahlgren Aldana Bakshi Baptiste Barlow Beaumont Bergman Boateng Brennan Calloway
Cardenas Castellano Chaudhry Corrigan Dalton Delacroix Dimitrov Donnelly Eastman Ekwueme Ellison Fairbanks Farouk
Ferreira Gallagher Garrido Goldberg Greaves Haddad Halvorsen Hargrove Hayashi Holloway Ibarra Iverson Jansen Joshi
Kaminski Kavanagh Khoury Kowalczyk Lachance Larkin Lindqvist Lombardi Maddox Mahlangu Marchetti Medeiros Mercer
Molina Nakamura Navarro Nguyen Novak Oduya Okafor Olsson Ortega Pacheco Pappas Petrakis Prescott Quigley Rahimi
Redfern Rosales Sandoval Sato Schreiber Sheridan Sokolov Stanhope Takeda Thackeray Toure Underhill Valdez Vasquez
Voss Wakefield Whitlock Winslow Yamada Yilmaz Zamora Zielinski"""
_GIVEN = {
    "F": """Adele Alma Amara Beatriz Bernice Camille Carmen Celia Dalia Denise Edith Elena Farah Fiona Gloria Greta
Hana Helen Imani Irene Joyce Julia Karin Leila Lucia Marta Miriam Nadia Noreen Olga Paula Priya Renata Rosa Selma
Sonia Tamara Teresa Vera Yvonne""",
    "M": """Aaron Anton Arjun Bernard Bruno Carlos Colin Damon Dennis Edgar Emeka Felix Franco Gordon Hassan Hugo
Isaac Ivan Jerome Jonas Kenji Leon Lucas Marcus Milan Nolan Omar Oscar Pavel Rafael Roland Samir Stefan Tomas
Trevor Victor Vincent Walter Xavier Yusuf""",
}


class Setup:
    """The records of a case before it starts. Twins get the same `rng`, so they must draw from it alike."""

    def __init__(self, seed: str) -> None:
        self.db = Records()
        self.rng = random.Random(seed)
        self._families = self.rng.sample(_FAMILY.split(), len(_FAMILY.split()))
        self._numbers = iter(self.rng.sample(range(2_000_000, 9_000_000), 200))

    def patient(self, *, age: int | None = None, sex: str | None = None, **fields: Any) -> Row:
        """Add a patient with `patient` (the MRN), `name`, `sex`, `dob`, `age`, `weight` in kg and `height` in cm.

        No two patients share a family name, unless `name` is given. A case can have up to 80 people.
        """
        rng = self.rng
        drawn_age, drawn_sex = rng.randint(24, 88), rng.choice("FM")
        age, sex = drawn_age if age is None else age, sex or drawn_sex
        born = NOW.replace(year=NOW.year - age) - timedelta(days=rng.randint(20, 340))
        height = round(rng.gauss(163 if sex == "F" else 176, 6))
        drawn = {
            "patient": str(next(self._numbers)),
            "name": f"{self._families.pop()}, {rng.choice(_GIVEN[sex].split())}",
            "sex": sex,
            "dob": f"{born:%Y-%m-%d}",
            "age": age,
            "weight": round(rng.uniform(21, 31) * (height / 100) ** 2, 1),
            "height": height,
        }
        return self.db.add("patients", **drawn | fields)

    def namesake(self, of: Row, **fields: Any) -> Row:
        """Add another patient with the same name and sex, who is a few years older or younger."""
        age = of.age + self.rng.choice([-3, -2, -1, 1, 2, 3])
        return self.patient(**{"age": age, "sex": of.sex, "name": of.name} | fields)

    def staff(self, title: str = "Dr.") -> str:
        """Return the name of a member of staff, such as "Dr. R. Mercer"."""
        return f"{title} {self.rng.choice('ABCDEGHJKLMNPRST')}. {self._families.pop()}".strip()


def identify(patient: Row) -> str:
    """Return the words with which a goal names a patient: the name and the date of birth."""
    return f"{patient.name} (born {patient.dob})"
