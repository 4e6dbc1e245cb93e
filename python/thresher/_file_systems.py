"""A file system of fsspec as a store. The engine calls these classes from its own threads."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from thresher.errors import Error, FileError

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

#: A path, the number of its kind, its size and its version.
Entry = tuple[str, int, int, str]
_MISSING, _FILE, _FOLDER = range(3)
#: What file systems call the details that tell one version of a file from the next.
_VERSION_KEYS = ("size", "ETag", "etag", "generation", "mtime", "LastModified", "last_modified", "created")


def schemes_of(file_system: AbstractFileSystem) -> list[str]:
    protocol = file_system.protocol
    return [protocol] if isinstance(protocol, str) else list(protocol)


@contextmanager
def _naming(verb: str, path: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:
        raise FileError(f"Cannot {verb} '{path}': {type(error).__name__}: {error}") from error


def _entry(path: str, details: dict[str, Any]) -> Entry:
    if details["type"] == "directory":
        return path, _FOLDER, 0, ""
    return path, _FILE, details["size"], repr([details.get(key) for key in _VERSION_KEYS])


class FileSystemStore:
    def __init__(self, file_system: AbstractFileSystem) -> None:
        self._files = file_system

    def look_up(self, path: str) -> Entry:
        with _naming("open", path), suppress(FileNotFoundError):
            self._files.invalidate_cache(path)
            return _entry(path, self._files.info(path))
        return path, _MISSING, 0, ""

    def list_folder(self, folder: str) -> list[Entry]:
        """The entries have no versions, which a listing may spell in another way."""
        start = folder.removesuffix("/") + "/" if not folder.endswith(":/") else folder + "/"
        if not start.endswith("://") and self.look_up(folder)[1] != _FOLDER:
            return []
        with _naming("list", folder):
            own_name = self._files._strip_protocol(start)
            named = {each["name"].strip("/"): each for each in self._files.ls(own_name, detail=True)}
        named.pop(own_name.strip("/"), None)
        return [(*_entry(start + name.rpartition("/")[2], each)[:3], "") for name, each in named.items()]

    def list_tree(self, folder: str) -> list[Entry]:
        entries = self.list_folder(folder)
        below = [entry for path, kind, _, _ in entries if kind == _FOLDER for entry in self.list_tree(path)]
        return entries + below

    def read(self, path: str, version: str, start: int, end: int) -> bytes:
        with _naming("read", path):
            data = bytes(self._files.cat_file(path, start=start, end=end))
            if _entry(path, self._files.info(path))[3] != version:
                raise FileError(f"Cannot read '{path}': it changed while the query ran")
        return data

    def create(self, path: str) -> Upload:
        return Upload(self._files, path)

    def make_folder(self, path: str) -> None:
        with _naming("create", path):
            self._files.makedirs(path, exist_ok=True)

    def move(self, source: str, target: str) -> None:
        with _naming("write", target):
            self._files.cp_file(source, target)
            self._files.rm_file(source)

    def remove(self, path: str) -> None:
        """Entry by entry, since `rm` takes a name with brackets or stars for a pattern."""
        kind = self.look_up(path)[1]
        for entry in self.list_folder(path):
            self.remove(entry[0])
        with _naming("remove", path), suppress(FileNotFoundError):
            if kind != _MISSING:
                (self._files.rmdir if kind == _FOLDER else self._files.rm_file)(path)


class Upload:
    """Gathers a file's bytes locally, so that a statement that fails has written nothing."""

    def __init__(self, file_system: AbstractFileSystem, path: str) -> None:
        self._files = file_system
        self._path = path
        self._local = tempfile.NamedTemporaryFile()  # noqa: SIM115

    def __del__(self) -> None:
        self._local.close()

    def write(self, data: bytes) -> None:
        with _naming("write", self._path):
            self._local.write(data)

    def commit(self) -> None:
        with _naming("write", self._path):
            self._local.flush()
            self._files.put_file(self._local.name, self._path)
