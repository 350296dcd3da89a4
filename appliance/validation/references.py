"""Reads a case's reference writers from a labelled collection."""

from pathlib import Path

from inkstand.analysis.evidence.reference import Reference, require_enough_writers
from inkstand.casework.storage.store import as_text
from inkstand.cores import spread
from inkstand.drivers.errors import RefusalError
from inkstand.validation.gathering import Writer, as_written
from inkstand.validation.labels import read_labels


def read_reference(source: Path, processes: int) -> Reference:
    """A file that cannot be read is refused: without it, the population is not the one that was meant."""
    name, usable = as_text(source.resolve().name), []
    writers = [Writer(writer, files) for writer, files in read_labels(source, one_file_each=True).items()]
    require_enough_writers(name, len(writers))
    for gathered in spread(as_written, writers, processes, len(writers)):
        for file, error in gathered.errors.items():
            raise RefusalError(f"The reference file {file} cannot be used. {error}")
        usable.append([sample.specimen for sample in gathered.samples if not sample.declined])
    return Reference.of(name, usable)
