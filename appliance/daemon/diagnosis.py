"""All the doctor's checks, made afresh. A running daemon is asked about the scanner and the inbox, which it owns."""

from contextlib import ExitStack

from inkstand.casework.queue import status
from inkstand.casework.queue.checks import Finding
from inkstand.casework.storage.errors import StoreError
from inkstand.casework.storage.locks import BusyError, daemon_lock
from inkstand.casework.storage.store import DATABASE, ORIGINALS, RESTORING, Store
from inkstand.daemon.one_shot import look_for_scanner
from inkstand.doctor import quick_checks
from inkstand.doctor.slow_checks import slow_checks
from inkstand.settings import Settings


def findings(settings: Settings) -> list[Finding]:
    with ExitStack() as stack:
        try:
            store = stack.enter_context(Store(settings.data_folder))
        except StoreError as error:
            unopened = Finding("store", "warning" if _is_unused(settings) else "fault", str(error))
            return [unopened, *_with_no_daemon(settings), *quick_checks.of_box(settings, None), *slow_checks(settings)]
        of_parts = _of_daemon(store) if _is_running(settings) else _with_no_daemon(settings)
        return [*of_parts, *quick_checks.of_box(settings, store), *slow_checks(settings)]


def _is_unused(settings: Settings) -> bool:
    try:
        return {DATABASE, ORIGINALS, RESTORING}.isdisjoint(path.name for path in settings.data_folder.iterdir())
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def _is_running(settings: Settings) -> bool:
    try:
        with daemon_lock(settings.data_folder):
            return False
    except BusyError:
        return True
    except OSError:
        return False


def _of_daemon(store: Store) -> list[Finding]:
    parts = status.read(store)
    ailing = [quick_checks.of_part("daemon", parts[name]) for name in ("analysis", "page")]
    daemon = [each for each in ailing if each.state != "ok"] or [Finding("daemon", "ok", "It is running.")]
    return [*daemon, *quick_checks.of_intake(parts)]


def _with_no_daemon(settings: Settings) -> list[Finding]:
    return [
        Finding("daemon", "warning", "It is not running."),
        quick_checks.of_part("scanner", look_for_scanner(settings)),
        quick_checks.unwatched_inbox(settings.inbox_folder),
    ]
