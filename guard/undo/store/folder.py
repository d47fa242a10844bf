"""The store's folder: its layout, its locks, its running totals, and records as objects."""

from __future__ import annotations

import os
import time

from guard.lean import fastjson
from guard.lean.record import Record
from guard.store.files import NEVER, Lock, file_name, make_private_folder, write_all
from guard.system import disk_space, lstat, open_file
from guard.undo.scan.limits import MEGABYTE, ScanLimits
from guard.undo.scan.state import FolderState
from guard.undo.store import formats
from guard.undo.store.formats import Damaged, FilePage, StateIndex
from guard.undo.store.objects import Objects, digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from guard.policy.model import Policy
    from guard.undo.scan.state import FileVersion
    from guard.undo.store.formats import Layout

_CHECK_AGE_EVERY = 3600
_MAX_DISK_RESERVE = 1 << 30
_LEAST_CHURN = 4 << 20


class Totals(Record):
    """Kept up by each save, so that it can tell whether pruning is due without reading the logs."""

    size: int = 0
    count: int = 0  # the routine operations of the project that has most, and all that came since
    churn: int = 0  # bytes stored for databases since the last pruning
    pinned: int = 0  # bytes that no limit on size removes
    pruned: float = 0.0
    serial: int = 0  # of the latest id


_TOTALS = formats.Layout(Totals, "size count churn pinned pruned serial")


class Store:
    def __init__(self, guard_home: str, deadline: float = NEVER) -> None:
        self.guard_home, self.deadline = guard_home, deadline
        self.folder = f"{guard_home}/snapshots"
        self.logs, self.scans = f"{self.folder}/logs", f"{self.folder}/scans"
        self.objects = Objects(f"{self.folder}/content")
        self._records: dict[str, Any] = {}
        self._states: dict[str, FolderState] = {}
        self._pages: dict[tuple[int, ...], str] = {}  # by the identity of their versions, which `_records` keeps alive

    def in_use(self) -> Lock:
        """Held by every save and restore, so that pruning cannot take an object from under them."""
        for folder in (self.objects.folder, self.logs, self.scans):
            make_private_folder(folder)
        return Lock(f"{self.folder}/store", shared=True, deadline=self.deadline)

    def alone(self, deadline: float = NEVER) -> Lock:
        return Lock(f"{self.folder}/store", deadline=deadline)

    def turn(self, task: str = "records") -> Lock:
        """One process at a time. The logs, the totals and the open calls are changed under `records`."""
        return Lock(f"{self.folder}/{task}", deadline=self.deadline)

    def limits(self, policy: Policy, deadline: float = NEVER) -> ScanLimits:
        """The disk keeps a twentieth of itself free, or 1 GiB if that is less. Small work always finds room."""
        size, free = disk_space(self.folder)
        reserve = min(_MAX_DISK_RESERVE, size // 20)
        total = policy.backup_max_total_mb * MEGABYTE
        in_store = max(total - self.totals().pinned, total // 100)
        cap = min(policy.backup_max_snapshot_mb, policy.backup_max_total_mb)
        return ScanLimits(cap, deadline, disk=free - reserve, store=in_store)

    def put(self, layout: Layout, record: Record) -> str:
        digest = self.objects.put_bytes(layout.encode(record))
        self._records[digest] = record
        return digest

    def get(self, layout: Layout, digest: str) -> Any:
        """Raises `Damaged`."""
        if digest not in self._records:
            data = self.objects.read(digest)
            if data is None or digest_of(data) != digest:
                raise Damaged("a part of its record is missing, or does not match its checksum")
            self._records[digest] = layout.decode(data)
        return self._records[digest]

    def put_state(self, state: FolderState, roots: Iterable[str] = ()) -> str:
        """It becomes the last state of each of the `roots`."""
        count = 1 << ((len(state.files) // 8).bit_length() * 2 // 3)  # as many pages as a page has rows, roughly
        pages: list[list[FileVersion]] = [[] for _ in range(count)]
        for path in sorted(state.files):
            pages[int.from_bytes(os.fsencode(path)) % 65521 % count].append(state.files[path])
        index = StateIndex(
            pages=tuple(self._pages.get(tuple(map(id, page))) or self._put_page(page) for page in pages),
            repos=tuple(self.put(formats.GIT_STATE, repo) for repo in state.repos.values()),
            places=self.put(formats.PLACES, state),
        )
        digest = self.put(formats.STATE, index)
        self._states[digest] = state
        for root in roots:
            _overwrite(f"{self.scans}/{file_name(root)}", digest.encode())
        return digest

    def state(self, digest: str) -> FolderState:
        """Raises `Damaged`."""
        if digest not in self._states:
            index = self.get(formats.STATE, digest)
            files: dict[str, FileVersion] = {}
            for name in index.pages:
                versions = self.get(formats.PAGE, name).versions
                self._pages[tuple(map(id, versions))] = name
                files.update((version.path, version) for version in versions)
            repos = (self.get(formats.GIT_STATE, name) for name in index.repos)
            state = self.get(formats.PLACES, index.places)
            self._states[digest] = state.replace(files=files, repos={repo.root: repo for repo in repos})
        return self._states[digest]

    def parts_of(self, digest: str) -> tuple[str, ...]:
        """The objects that make up a state, without the content that it names."""
        index = self.get(formats.STATE, digest)
        return digest, *index.pages, *index.repos, index.places

    def last_state(self, root: str) -> FolderState:
        """What the latest scan of a root found. It only saves work, so one that is missing or damaged is empty."""
        try:
            with open(f"{self.scans}/{file_name(root)}", "rb") as file:
                return self.state(file.read().decode())
        except (OSError, ValueError, Damaged):
            return FolderState()

    def size(self) -> int:
        return sum(lstat(f"{top}/{name}").st_size for top, _, names in os.walk(self.folder) for name in names)

    def totals(self) -> Totals:
        """With none that can be read, pruning is due, and it counts afresh."""
        try:
            totals: Totals = _TOTALS.record(fastjson.load(f"{self.folder}/totals.json")["totals"])
            return totals.replace(size=int(totals.size), pinned=int(totals.pinned), serial=int(totals.serial))
        except (OSError, ValueError, KeyError, TypeError):
            is_new = not os.path.isdir(self.logs) or not os.listdir(self.logs)
            return Totals(pruned=time.time() if is_new else 0.0, serial=int.from_bytes(os.urandom(2)))

    def set_totals(self, totals: Totals) -> None:
        text = fastjson.dumps({"version": formats.VERSION, "totals": _TOTALS.row(totals)})
        _overwrite(f"{self.folder}/totals.json", text.ljust(200).encode())

    def count(self, *, operations: int = 0, churn: int = 0) -> str:
        """Add what this process has stored to the totals. Gives a new id, whose end the next 65,535 do not share."""
        old, added, self.objects.added = self.totals(), self.objects.added, 0
        sums = {"size": old.size + added, "count": old.count + operations, "churn": old.churn + churn}
        self.set_totals(old.replace(**sums, serial=old.serial + 1))
        return f"{time.strftime('%Y%m%d-%H%M%S')}-{old.serial * 40503 % 65536:04x}"

    def is_due_for_pruning(self, policy: Policy) -> bool:
        totals = self.totals()
        is_over = totals.count > policy.backup_max_count or totals.size > policy.backup_max_total_mb * MEGABYTE
        is_littered = totals.churn > max(_LEAST_CHURN, totals.size // 2)
        is_stale = abs(time.time() - totals.pruned) > _CHECK_AGE_EVERY
        return (is_over or is_littered or is_stale) and os.path.isdir(self.folder)

    def _put_page(self, versions: list[FileVersion]) -> str:
        return self.put(formats.PAGE, FilePage(tuple(versions)))


def _overwrite(path: str, data: bytes) -> None:
    """For a hint of fixed length. A rename would make some file systems wait for the disk, and fail on a full one."""
    handle = open_file(path, os.O_WRONLY | os.O_CREAT)
    try:
        write_all(handle, data)
    finally:
        os.close(handle)
