"""The process that owns the scanner."""

import time
from datetime import UTC, datetime

from appliance.casework import intake, scans, status
from appliance.casework.store import STORAGE_ERRORS, Store
from appliance.daemon.deadline import deadline
from appliance.daemon.settings import ScannerSettings, Settings
from drivers.errors import ScannerError
from drivers.sane_config import use_backends
from drivers.scanner import find_device, scan_pages

LOOK_EVERY_S = 10.0
LOOK_WITHIN_S = 30.0
POLL_S = 0.1


def watch_scanner(settings: Settings) -> None:
    use_backends(settings.scanner.backends, settings.data_folder / "sane")
    store, next_look = Store(settings.data_folder), 0.0
    while True:
        if request_id := scans.claim(store):
            _scan(store, settings.scanner, request_id)
            next_look = 0.0
        elif time.monotonic() >= next_look:
            _look(store, settings.scanner)
            next_look = time.monotonic() + LOOK_EVERY_S
        else:
            time.sleep(POLL_S)


def _look(store: Store, scanner: ScannerSettings) -> None:
    try:
        with deadline(min(scanner.timeout_s, LOOK_WITHIN_S)):
            device = find_device(scanner.device)
    except ScannerError as error:
        status.report(store, "scanner", "absent", f"{error} Running on the inbox folder alone.")
    else:
        status.report(store, "scanner", "ready", str(device))


def _scan(store: Store, scanner: ScannerSettings, request_id: int) -> None:
    """Each page is stored as it comes, so a jam loses none before it."""
    status.report(store, "scanner", "busy", "Scanning")
    started = datetime.now(UTC).strftime("%Y%m%d-%H%M%S")
    try:
        with deadline(scanner.timeout_s) as renew:
            for number, scan in enumerate(scan_pages(scanner.device, scanner.resolution_dpi, scanner.options), 1):
                name = f"scan-{started}-{number}.png"
                arrival = intake.Arrival("scanner", name, str(scan.device), scan.settings, request_id)
                intake.receive(store, scan.png, arrival)
                status.report(store, "scanner", "busy", f"Scanning: {number} stored")
                renew()
    except ScannerError as error:
        scans.close(store, str(error))
    except STORAGE_ERRORS as error:
        scans.close(store, f"The last page could not be stored ({error}). Free some space and scan it again.")
    else:
        scans.close(store)
