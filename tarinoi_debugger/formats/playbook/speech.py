"""Fragments of speech: cutting a line at its commands, and filling its queries."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.formats.playbook import document as doc


class Segment(Struct, frozen=True):
    """Words, possibly none, and the command that ends them."""

    words: doc.Speech
    effect: doc.Effect | None = None


def segments(speech: doc.Speech) -> list[Segment]:
    """There is always a first. A command inside a style cuts there too; a link or an image is never cut."""
    done: list[Segment] = []
    words: list[doc.Fragment] = []
    for fragment in speech:
        if isinstance(fragment, doc.DefaultCommand | doc.CustomCommand):
            pieces = [Segment((), fragment)]
        elif isinstance(fragment, doc.Styled):
            inner = segments(fragment.children)
            pieces = [Segment((replace(fragment, children=s.words),) if s.words else (), s.effect) for s in inner]
        else:
            pieces = [Segment((fragment,))]
        for piece in pieces:
            words += piece.words
            if piece.effect:
                done.append(Segment(tuple(words), piece.effect))
                words = []
    return [*done, Segment(tuple(words))] if words or not done else done


def line_segments(line: doc.Line) -> list[Segment]:
    """Cut once and kept on the line, since a line takes as many steps as it has queries after commands."""
    kept: dict[str, list[Segment]] = vars(line)
    if "segments" not in kept:
        kept["segments"] = segments(line.speech)
    return kept["segments"]


def label_words(label: doc.Speech) -> doc.Speech:
    """An option's label without its commands, which are never performed."""
    return tuple(fragment for segment in segments(label) for fragment in segment.words)


def inside(fragment: doc.Fragment) -> doc.Speech:
    match fragment:
        case doc.Styled(children=inner) | doc.Link(label=inner) | doc.Image(alt=inner):
            return inner
        case _:
            return ()


def query_keys(speech: doc.Speech) -> Iterator[str]:
    for fragment in speech:
        yield from [fragment.key] if isinstance(fragment, doc.Query) else query_keys(inside(fragment))


def says_something(words: doc.Speech) -> bool:
    return any(
        bool(fragment.text.strip(" \t\r\n"))
        if isinstance(fragment, doc.Text)
        else says_something(fragment.children)
        if isinstance(fragment, doc.Styled)
        else not isinstance(fragment, doc.Break)
        for fragment in words
    )


def fill(speech: doc.Speech, answers: Mapping[str, object]) -> doc.Speech:
    """Each query becomes its answer. An empty answer leaves nothing, and a style emptied that way goes too."""
    filled: list[doc.Fragment] = []
    for fragment in speech:
        match fragment:
            case doc.Query(key):
                filled += [doc.Text(str(answers[key]))] if answers[key] else []
            case doc.Styled():
                children = fill(fragment.children, answers)
                filled += [replace(fragment, children=children)] if children else []
            case doc.Link():
                filled.append(replace(fragment, label=fill(fragment.label, answers)))
            case doc.Image():
                filled.append(replace(fragment, alt=fill(fragment.alt, answers)))
            case _:
                filled.append(fragment)
    return tuple(filled)
