"""A folder of backups. Each has a dated folder with its database and manifest, and all share one copy of each file.

Nothing here needs links or permissions, so any disk will do. This layout is part of the store format.
"""

import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec
from msgspec import Meta

from inkstand.drivers.errors import RefusalError

FORMAT = 1
MANIFEST, FILES = "manifest.json", "files"
DATED = re.compile(r"\d{8}T\d{6}Z-\d+")
# As the audit log gives them.
MADE, FAILED = "made a backup", "failed to make a backup"

Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
PathInStore = Annotated[str, Meta(pattern=r"^(originals|pages)/[0-9a-f]{2}/[0-9a-f]{64}[\w.-]*\Z")]


class BackupError(RefusalError):
    pass


class Manifest(msgspec.Struct, frozen=True):
    """`follows` names the backups beside it whose log this one's goes on from."""

    format: int
    software_version: str
    made_at: str
    entries: int
    head: Sha256
    documents: int
    follows: list[str]
    database: Sha256
    files: dict[PathInStore, Sha256]


@dataclass(frozen=True)
class Backup:
    folder: Path
    manifest: Manifest

    @classmethod
    def at(cls, folder: Path) -> "Backup":
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        except (OSError, msgspec.DecodeError) as error:
            raise BackupError(f"The backup {folder} cannot be read: {error}. Name another.") from error
        if manifest.format != FORMAT:
            raise BackupError(f"The backup {folder} is from a later Inkstand. Use that version.")
        return cls(folder, manifest)

    def file(self, sha256: str) -> Path:
        return shared_file(self.folder.parent, sha256)

    def __str__(self) -> str:
        return f"{self.folder} (documents: {self.manifest.documents:,})"


def shared_file(root: Path, sha256: str) -> Path:
    return root / FILES / sha256[:2] / sha256


def dated_folders(root: Path) -> list[Path]:
    return sorted(path for path in root.glob("*") if DATED.fullmatch(path.name))


def readable(dated: Iterable[Path]) -> Iterator[Backup]:
    for folder in dated:
        with suppress(BackupError):
            yield Backup.at(folder)


def chosen(folder: Path) -> Backup:
    """That backup, or the latest in that folder. After a loss, the newest may well be one of an empty store."""
    if (folder / MANIFEST).exists() or DATED.fullmatch(folder.name):
        return Backup.at(folder.resolve())
    if not (dated := dated_folders(folder)):
        raise BackupError(f"There is no backup in {folder}.")
    backups = [*readable(dated[:-1]), Backup.at(dated[-1])]  # an earlier one that is damaged does not matter
    followed = {name for backup in backups for name in backup.manifest.follows}
    if len(latest := [backup for backup in backups if backup.folder.name not in followed]) != 1:
        raise BackupError(f"The backups have different histories. Name one: {'; '.join(map(str, latest))}.")
    return latest[0]


def copy_whole(source: BinaryIO, target: Path) -> None:
    """It has its name only when it is complete. `sync` makes it last."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with (part := target.with_name(".part")).open("wb") as file:
            shutil.copyfileobj(source, file, 1 << 20)
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)


def sync(folder: Path) -> None:
    """Once for the whole disk, which is far quicker than once for each file."""
    if (done := subprocess.run(["sync", "--file-system", folder], capture_output=True, text=True)).returncode:
        raise OSError(done.stderr.strip())
