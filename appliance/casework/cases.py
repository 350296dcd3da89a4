"""Cases, their exhibits and their known writers."""

from dataclasses import dataclass
from typing import Any

from inkstand.casework.storage import audit
from inkstand.casework.storage.store import Store, StoreError
from inkstand.casework.storage.typed_text import one_line, tidied

EXHIBITS = """SELECT e.id, e.case_id, c.name AS "case", label, description, writer_id, w.name AS writer
              FROM exhibits e JOIN cases c ON c.id = e.case_id LEFT JOIN writers w ON w.id = writer_id"""
CASES = """
    SELECT id, name,
        (SELECT count(*) FROM exhibits WHERE case_id = c.id) AS exhibits,
        (SELECT count(*) FROM documents WHERE case_id = c.id AND superseded_by IS NULL AND disposed_at IS NULL)
            AS documents,
        (SELECT count(*) FROM reports WHERE case_id = c.id) AS reports,
        (SELECT disposed_at FROM disposals WHERE id = c.id) AS disposed_at,
        id IN (SELECT id FROM reference_collections) AS is_reference
    FROM cases c
"""
OPEN = "id NOT IN (SELECT id FROM disposals)"


@dataclass(frozen=True)
class Case:
    id: int
    name: str
    exhibits: int
    documents: int
    reports: int
    disposed_at: str | None
    is_reference: bool


@dataclass(frozen=True)
class Exhibit:
    """With no writer, it is questioned."""

    id: int
    case_id: int
    case: str
    label: str
    description: str
    writer_id: int | None
    writer: str | None

    @property
    def subject(self) -> str:
        return f"exhibit {self.id}"


def case_name(store: Store, text: str) -> str | None:
    """As a stored case spells it, if one does: a name can differ in spaces, capitals or the form of its accents."""
    name = tidied(text)
    stored = store.value("SELECT name FROM cases WHERE folded(name) = folded(?) ORDER BY name != ?", name, name)
    return str(stored or name) or None


def open_case(store: Store, name: str, who: str) -> int:
    """The case of that name, which is made if there is none."""
    with store.transaction():
        name = case_name(store, one_line(name, "the case's name")) or ""
        if not (case_id := store.value("SELECT id FROM cases WHERE name = ?", name)):
            case_id = store.insert("cases", name=name)
            audit.record(store, who, "opened a case", case_id=case_id, name=name)
        elif not is_open(store, case_id):
            raise StoreError(f"The case {name} has been disposed of. Choose another name.")
    return int(case_id)


def has_any(store: Store) -> bool:
    """Whether the store holds a case, or a document in its tray."""
    return bool(store.value("SELECT 1 FROM documents UNION SELECT 1 FROM cases"))


def is_open(store: Store, case_id: int) -> bool:
    return bool(store.value(f"SELECT 1 FROM cases WHERE id = ? AND {OPEN}", case_id))


def get(store: Store, case_id: int) -> Case | None:
    return next(map(_case, store.rows(f"{CASES} WHERE id = ?", case_id)), None)


def latest(store: Store, count: int, skip: int = 0, text: str = "", disposed_too: bool = False) -> list[Case]:
    query = f"{CASES} WHERE instr(folded(name), folded(?)) AND (? OR {OPEN}) ORDER BY id DESC LIMIT ? OFFSET ?"
    return list(map(_case, store.rows(query, text, disposed_too, count, skip)))


def _case(row: Any) -> Case:
    return Case(**{**row, "is_reference": bool(row["is_reference"])})


def exhibit(store: Store, exhibit_id: int) -> Exhibit | None:
    return next((Exhibit(**row) for row in store.rows(f"{EXHIBITS} WHERE e.id = ?", exhibit_id)), None)


def exhibits(store: Store, case_id: int) -> list[Exhibit]:
    """The questioned ones first."""
    return [Exhibit(**row) for row in store.rows(f"{EXHIBITS} WHERE e.case_id = ? ORDER BY writer_id, e.id", case_id)]


def save_exhibit(
    store: Store,
    case_id: int,
    label: str,
    description: str,
    writer: str | None,
    who: str,
    exhibit_id: int | None = None,
) -> int:
    """Adds one, or changes `exhibit_id`. A `writer` makes it known writing."""
    label, description = one_line(label, "the exhibit's label"), one_line(description, "its description", False)
    with store.transaction():
        same_label = store.value("SELECT id FROM exhibits WHERE case_id = ? AND label = ?", case_id, label)
        if same_label not in (None, exhibit_id):
            raise StoreError(f"The case already has an exhibit {label}. Choose that, or another label.")
        writer_id = None if writer is None else _writer(store, case_id, one_line(writer, "whose writing it is"), who)
        save = """INSERT INTO exhibits (id, case_id, label, description, writer_id) VALUES (?, ?, ?, ?, ?)
                  ON CONFLICT (id) DO UPDATE
                  SET label = excluded.label, description = excluded.description, writer_id = excluded.writer_id
                  RETURNING id"""
        saved = int(store.value(save, exhibit_id, case_id, label, description, writer_id))
        action = "changed an exhibit" if exhibit_id else "added an exhibit"
        audit.record(store, who, action, None, [("exhibit", saved)], case_id, label=label, writer=writer)
    return saved


def _writer(store: Store, case_id: int, name: str, who: str) -> int:
    writer_id = store.value("SELECT id FROM writers WHERE case_id = ? AND folded(name) = folded(?)", case_id, name)
    if not writer_id:
        writer_id = store.insert("writers", case_id=case_id, name=name)
        audit.record(store, who, "added a known writer", None, [("writer", writer_id)], case_id, name=name)
    return int(writer_id)
