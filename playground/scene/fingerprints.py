"""A few bytes that tell one picture from every other, whatever it is called. Scene files store them."""

from playground.nn.network import Sides
from playground.scene.picture import Picture


def fingerprint(content: bytes) -> bytes:
    from hashlib import blake2b  # slow to import

    return blake2b(content, digest_size=Sides.WIDTH).digest()


def fingerprint_of(picture: Picture) -> bytes:
    # Adding 0 turns −0 into 0, as saving a scene may.
    return fingerprint(b"%d %d " % picture.size + (picture.values + 0).astype("<f4").tobytes())
