"""Seeded damage to valid input. JSON is mostly damaged value by value, so that the damage gets past the decoder."""

import json

ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 2.5, -0.0, 1e308, -1e308, 1e-320, 2**31, 2**63, -(2**64), 10**400),
    *(
        "",
        " ",
        "0",
        "1",
        "x",
        "\0",
        "\n",
        "<b>&",
        "²",
        "🙂",
        "a.b",
        "Fn.",
        "default>>",
        "flow:end",
        "%s{0}",
        "9" * 5000,
    ),
    *([], [None], [[]], ["x"], [1, "x"], [{}], {}, {"": None}, {"kind": "x"}, {"var": 1}),
]
ODD_JSON = [b"1e999", b"NaN", b'"\\ud800"', b"9" * 5000, b"[" * 400 + b"]" * 400, b"[" * 3000 + b"]" * 3000]
ODD_BYTES = [b"\0", b"\xff", b"\r", b"\n", b'"', b"\\", b"(", b")", b"!", b"-", b".", b" ", b"\xed\xa0\x80", *ODD_JSON]
_MARK = "(odd JSON)"


def damage_bytes(rng, data):
    at = rng.randrange(len(data) + 1)
    until = at + rng.choice([0, 0, 1, 3, 20])
    other = rng.randrange(len(data) + 1)
    filling = rng.choice([b"", rng.choice(ODD_BYTES), data[other : other + 12], str(rng.choice(ODD_VALUES)).encode()])
    return data[:at] + filling + data[until:]


def damage_json(rng, data):
    try:
        root = [json.loads(data)]
    except (ValueError, RecursionError):
        return damage_bytes(rng, data)
    places = _places(root)
    holder, key = rng.choice(places)
    other, other_key = rng.choice([each for each in places if each[1] == key] if rng.random() < 0.5 else places)
    roll = rng.random()
    if roll < 0.1 and holder is not root:
        del holder[key]
    elif roll < 0.15 and isinstance(holder, dict):
        holder[str(rng.choice(ODD_VALUES))] = holder.pop(key)
    elif roll < 0.35:
        holder[key] = json.loads(json.dumps(other[other_key]))
    elif roll < 0.5 and isinstance(holder[key], str):
        holder[key] = damage_bytes(rng, holder[key].encode(errors="replace")).decode(errors="replace")
    else:
        holder[key] = _MARK if roll > 0.9 else rng.choice(ODD_VALUES)
    return json.dumps(root[0]).encode().replace(f'"{_MARK}"'.encode(), rng.choice(ODD_JSON))


def damage_lines(rng, data):
    lines = data.split(b"\n")
    for _ in range(rng.randint(1, 3)):
        at, roll = rng.randrange(len(lines)), rng.random()
        if roll < 0.1:
            lines[at] = b""
        elif roll < 0.25:
            lines.insert(at, rng.choice(lines))
        else:
            lines[at] = (damage_bytes if roll < 0.3 else damage_json)(rng, lines[at])
    return b"\n".join(lines)


def _places(root):
    places, holders = [], [root]
    for holder in holders:
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                holders.append(holder[key])
    return places
