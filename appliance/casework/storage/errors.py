"""The refusal of a change to the store, or of the store itself."""

from inkstand.drivers.errors import RefusalError


class StoreError(RefusalError):
    pass
