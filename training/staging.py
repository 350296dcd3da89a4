"""The folder in which a rebuild makes its models, and keeps what lets it resume."""

import hashlib
import json
import os
import pickle
import shutil
import signal
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

from inkstand import analysis, drivers, validation
from inkstand.drivers.errors import RefusalError
from training.corpus import CorpusPage, some_pages, train_pages, with_judges
from training.recipe import Recipe

Figures: TypeAlias = dict[str, float]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Staging:
    folder: Path
    corpus: Path
    recipe: Recipe

    @property
    def models(self) -> Path:
        return self.folder / "models"

    def pages(self) -> list[CorpusPage]:
        pages, writers = train_pages(self.corpus), self.recipe.writers_of_each_set
        return with_judges(some_pages(pages, writers) if writers else pages)

    def checkpoint(self, name: str) -> Path:
        return self.folder / "checkpoints" / name

    def once(self, name: str, work: Callable[[], Result]) -> Result:
        """The work's result, which is kept so that a resumed run need not wait for it again."""
        path = self.checkpoint(f"{name}.pickle")
        if not path.exists():
            write_whole(path, pickle.dumps(work()))
        result: Result = pickle.loads(path.read_bytes())
        return result

    def figures_of(self, step: str) -> Figures | None:
        """None until the step has finished."""
        path = self.folder / "finished" / f"{step}.json"
        return json.loads(path.read_text()) if path.exists() else None

    def finish(self, step: str, figures: Figures) -> None:
        os.sync()  # the step's models are on disk before it counts as done
        write_whole(self.folder / "finished" / f"{step}.json", json.dumps(figures).encode())

    def begin_or_resume(self, first_step: str) -> None:
        """Models must come from one version of the code and the corpus, however often the run is resumed."""
        path = self.folder / "basis.json"
        basis = {"recipe": self.recipe.name, "first step": first_step, "code": _code_digest()}
        basis["corpus"] = _digest([self.corpus / "pages.csv", self.corpus / "lines.csv"])
        if not path.exists():
            if any(each.suffix not in (".lock", ".part") for each in self.folder.iterdir()):
                raise RefusalError(f"{self.folder} holds other files. Name a new folder with --staging.")
            write_whole(path, json.dumps(basis).encode())
        begun_with = json.loads(path.read_text())
        if changed := [name for name in basis if basis[name] != begun_with[name]]:
            cause = f"The {' and the '.join(changed)} changed after the rebuild in {self.folder} was begun."
            raise RefusalError(f"{cause} Delete that folder to start again, or name another with --staging.")
        self.models.mkdir(exist_ok=True)

    def install(self, target: Path) -> None:
        """Every file is copied before any is replaced. If the power fails between two, run the rebuild again."""
        copies = {}
        for file in filter(Path.is_file, self.models.rglob("*")):
            place = target / file.relative_to(self.models)
            place.parent.mkdir(parents=True, exist_ok=True)
            copies[place] = Path(shutil.copyfile(file, place.with_name(f"{place.name}.part")))
        os.sync()
        unblocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
        try:
            for place, copy in copies.items():
                copy.replace(place)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, unblocked)


def write_whole(path: Path, data: bytes) -> None:
    """An interruption leaves the file as it was."""
    path.parent.mkdir(exist_ok=True)
    with (part := path.with_name(f"{path.name}.part")).open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    part.replace(path)


def _code_digest() -> str:
    folders = (
        Path(__file__).parent,
        Path(analysis.__file__).parent,
        Path(validation.__file__).parent,
        Path(drivers.__file__).parent,
    )
    return _digest([file for folder in folders for file in sorted(folder.rglob("*.py"))])


def _digest(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
