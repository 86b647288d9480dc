"""What the model is made of."""

from typing import Annotated

from msgspec import Meta, Struct

Index = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0)]


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Immutable, and checked against its annotations when loaded."""
