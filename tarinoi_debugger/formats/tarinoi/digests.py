"""Hashes of a card and of a whole project, the same from a folder, a feed and a snapshot."""

import hashlib
from collections.abc import Mapping

import msgspec

from tarinoi_debugger.base.giving_way import give_way
from tarinoi_debugger.base.sorting import sorted_gently
from tarinoi_debugger.formats.tarinoi.catalog import Catalog
from tarinoi_debugger.formats.tarinoi.documents import Document
from tarinoi_debugger.story.graph import CardDigest
from tarinoi_debugger.story.values import tidy

# An engine stores payloads re-encoded: keys in another order, and 3 as 3.0.
_decode = msgspec.json.Decoder(float_hook=lambda text: tidy(float(text))).decode
_encode = msgspec.json.Encoder(order="sorted").encode


def card_digest(card: Document) -> CardDigest:
    try:
        payload = _decode(card.payload)
        place = _encode(payload.pop("geo", None))
        content = _encode([card.collection_id, payload])
    except (ValueError, RecursionError):
        place, content = b"", str(card.collection_id).encode() + bytes(card.payload)
    return CardDigest(hashlib.sha256(content).digest(), place)


def fingerprint(cards: Mapping[str, Document], catalog: Catalog) -> str:
    """Logs and saves hold this, so its value must never change."""
    functions = {name: (each.returns, each.effect) for name, each in catalog.functions.items() if not each.builtin}
    variables = {name: (each.type, each.default) for name, each in catalog.variables.items()}
    speakers = {name: (each.label, each.is_player) for name, each in catalog.entities.items()}
    digest = hashlib.sha256(_encode([functions, variables, speakers, catalog.lists]))
    for card_id in sorted_gently(list(cards)):
        give_way()
        card = cards[card_id]
        try:
            content = _encode([card_id, card.collection_id, _decode(card.payload)])
        except (ValueError, RecursionError):
            content = card_id.encode() + bytes(card.payload)
        digest.update(content)
    return digest.hexdigest()[:32]
