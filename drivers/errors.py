"""Refusals. Each message names the cause and, where there is one, the remedy."""


class RefusalError(Exception):
    """An expected failure whose message is fit to show to a technician or examiner."""


class UnreadableFileError(RefusalError):
    pass


class ScannerError(RefusalError):
    pass
