"""The one place where the bytes of a user's file become text."""

import json
import math

from charset_normalizer import from_bytes

__all__ = ["decode_text"]

# Latin-1 takes the five bytes that Windows-1252 leaves undefined, so every file has a match.
_LEGACY_ENCODINGS = ("cp1252", "latin_1")


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, or else Windows-1252."""
    # The library's scores for likely text misread short files: UTF-8's "åTur" comes out as "Ã¥Tur". So it
    # samples too little to score, and takes the first candidate that decodes the whole file.
    candidates = [json.detect_encoding(data).removesuffix("-sig"), *_LEGACY_ENCODINGS]
    matches = from_bytes(
        data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=candidates, preemptive_behaviour=False
    )
    return str(matches[0])
