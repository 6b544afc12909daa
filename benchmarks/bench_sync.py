"""Syncing 120,000 cards from loopback, against downloading the same lines and calling json.loads on each."""

import json
import multiprocessing
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path

import httpx

from benchmarks.generator import write_project
from benchmarks.measure import Figure, ratio
from tarinoi_debugger.sources.api import sync
from tarinoi_debugger.sources.api.local_copy import copy_path
from tests.api_server import TOKEN, ApiServer

CARDS, ROUNDS = 120_000, 3


def main(scratch: Path) -> Iterator[Figure]:
    context = multiprocessing.get_context("spawn")
    pipe, servers_end = context.Pipe()
    server = context.Process(target=_serve, args=(scratch / "game.ndjson", servers_end))
    server.start()
    try:
        address, documents = pipe.recv()
        downloads, syncs = [], []
        for _ in range(ROUNDS):
            copy_path(address).unlink(missing_ok=True)
            downloads.append(_seconds(lambda: _download(address), documents))
            syncs.append(_seconds(lambda: sync.sync(address, token=TOKEN).documents, documents))
        yield ratio(f"First sync, {documents:,} documents", min(syncs), min(downloads), 3)
        before = _requests(pipe)
        idle = _seconds(lambda: sync.sync(address, token=TOKEN).documents, 0)
        yield Figure("Requests when nothing is new", _requests(pipe) - before, "", 1, f"{idle * 1000:.0f} ms")
        began = time.perf_counter()
        sync.open_address(address, sync_first=False)
        yield ratio("Reading the copy", time.perf_counter() - began, min(downloads))
        yield Figure("Size of the copy", copy_path(address).stat().st_size / 1e6, "MB")
    finally:
        pipe.send(False)
        server.join()


def _serve(feed: Path, pipe: Connection) -> None:
    """In a process of its own, so that the server's work is no part of either time."""
    lines = write_project(feed, cards=CARDS).path.read_bytes().splitlines()
    with ApiServer(map(json.loads, lines)) as server:
        pipe.send((server.address, len(lines)))
        while pipe.recv():
            pipe.send(len(server.requests))


def _requests(pipe: Connection) -> int:
    pipe.send(True)
    return int(pipe.recv())


def _download(address: str) -> int:
    documents, cursor = 0, 0
    with httpx.Client(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as client:
        while cursor is not None:
            lines = client.get(address, params={"cursor": cursor}).content.splitlines()
            for line in lines:
                cursor = json.loads(line).get("cursor")
            documents += len(lines) - (cursor is not None)
    return documents


def _seconds(work: Callable[[], int], documents: int) -> float:
    began = time.perf_counter()
    received = work()
    seconds = time.perf_counter() - began
    assert received == documents, f"{received} documents arrived, not {documents}"
    return seconds
