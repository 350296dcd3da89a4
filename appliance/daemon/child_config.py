"""What the supervisor gives each of the daemon's processes."""

import threading
from dataclasses import dataclass, field

from inkstand.settings import Settings


@dataclass(frozen=True)
class ChildConfig:
    """`listeners` are the descriptors of sockets. `stopping` asks for an end at the next safe point."""

    name: str
    settings: Settings
    listeners: tuple[int, ...] = ()
    stopping: threading.Event = field(default_factory=threading.Event)
