"""The settings file. `config/inkstand.toml` explains each key."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from appliance.casework.calibrations import EvidenceSettings
from appliance.casework.lab import LabSettings
from drivers.errors import RefusalError
from drivers.sane_config import USB_BACKENDS
from drivers.scanner_options import Source

Seconds = Annotated[float, Meta(gt=0, le=3600)]
Folder = Annotated[str, Meta(pattern=r"^[^\x00]+$")]


class SettingsError(RefusalError):
    pass


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class StoreSettings(Section, frozen=True):
    folder: Folder = "~/inkstand/data"


class InboxSettings(Section, frozen=True):
    folder: Folder = "~/inkstand/inbox"
    settle_s: Seconds = 2.0
    rescan_s: Seconds = 10.0


class ScannerSettings(Section, frozen=True):
    device: str = ""
    source: Source = "auto"
    start_on: tuple[Literal["button", "paper"], ...] = ("button",)
    resolution_dpi: Annotated[int, Meta(ge=100, le=1200)] = 300
    timeout_s: Seconds = 180.0
    backends: tuple[Annotated[str, Meta(pattern=r"^\w+$")], ...] = USB_BACKENDS
    options: dict[str, str | bool | int | float] = {}


class AnalysisSettings(Section, frozen=True):
    workers: Annotated[int, Meta(ge=1, le=64)] = 2
    timeout_s: Seconds = 120.0
    memory_mb: Annotated[int, Meta(ge=100, le=1_000_000)] = 2000


class WebSettings(Section, frozen=True):
    port: Annotated[int, Meta(ge=0, le=65535)] = 8470


class Settings(Section, frozen=True):
    store: StoreSettings = StoreSettings()
    inbox: InboxSettings = InboxSettings()
    scanner: ScannerSettings = ScannerSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    evidence: EvidenceSettings = msgspec.field(default_factory=EvidenceSettings)
    lab: LabSettings = LabSettings()
    web: WebSettings = WebSettings()

    @property
    def data_folder(self) -> Path:
        return Path(self.store.folder)

    @property
    def inbox_folder(self) -> Path:
        return Path(self.inbox.folder)


def load_settings(
    file: Path | None = None,
    data: Path | None = None,
    inbox: Path | None = None,
    port: int | None = None,
    calibration: Path | None = None,
) -> Settings:
    """The file's settings, or the defaults, under the command line's. Folders come back absolute."""
    try:
        settings = msgspec.toml.decode(file.read_text(encoding="utf-8-sig"), type=Settings) if file else Settings()
    except (msgspec.DecodeError, OSError, UnicodeError) as error:
        raise SettingsError(f"{file}: {str(error).replace('`$.', '`')}") from error
    base = file.parent if file else Path()
    data = (data or base / Path(settings.store.folder).expanduser()).resolve()
    inbox = (inbox or base / Path(settings.inbox.folder).expanduser()).resolve()
    if not calibration and settings.evidence.calibration:
        calibration = base / Path(settings.evidence.calibration).expanduser()
    changed: dict[str, Any] = {
        "evidence": EvidenceSettings(str(calibration.resolve()) if calibration else "", settings.evidence.scale),
        "store": StoreSettings(str(data)),
        "inbox": msgspec.structs.replace(settings.inbox, folder=str(inbox)),
        "web": settings.web if port is None else WebSettings(port),
    }
    return msgspec.structs.replace(settings, **changed)
