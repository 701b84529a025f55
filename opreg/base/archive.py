"""Files that are an uncompressed zip of one JSON index and a `.npy` for each array."""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from opreg.base.files import write_atomically
from opreg.dtypes import Array, bfloat16
from opreg.errors import FormatError, OpError, about, brief


def write_archive(path: Path, kind: str, index: Any, arrays: Iterator[tuple[int, Array]]) -> None:
    """Write the index as `KIND.json`, and the arrays by their numbers; whole or not at all."""

    def write(file: BinaryIO) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(f"{kind}.json"), json.dumps(index, indent=1))
            for number, array in arrays:
                with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)

    write_atomically({path: write})


class Archive:
    """One that is open for reading."""

    def __init__(self, members: zipfile.ZipFile, index: Mapping[str, Any]) -> None:
        self._members, self.index = members, index

    def array(self, number: int) -> Array:
        """Return an array, once it is seen to be as large as it says."""
        with self._members.open(name := f"{number}.npy") as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            stored = self._members.getinfo(name).file_size - member.tell()
            if math.prod(shape) * dtype.itemsize != stored:
                raise FormatError(f"{name} does not hold the {dtype}{list(shape)} that it declares")
            member.seek(0)
            array = np.lib.format.read_array(member, allow_pickle=False)
        # NumPy saves bfloat16 as two bytes of no type.
        return array.view(bfloat16()) if array.dtype == "V2" else array


@contextmanager
def reading(path: Path, kind: str, version: int) -> Iterator[Archive]:
    """Open a file of this kind and format. Whatever goes wrong in the block is blamed on it."""
    with about(str(path)):
        try:
            with zipfile.ZipFile(path) as members:
                if sum(member.file_size for member in members.infolist()) > path.stat().st_size:
                    raise FormatError(
                        f"its members are compressed or overlap; a saved {kind}'s never are"
                    )
                index = json.loads(members.read(f"{kind}.json"))
                if index["format"] != version:
                    raise FormatError(
                        f"this opreg reads {kind} format {version}, not {brief(index['format'])}"
                    )
                yield Archive(members, index)
        except (OpError, MemoryError):
            raise
        except OSError as error:
            raise FormatError(f"cannot read the file: {error.strerror or error}") from None
        except Exception as error:
            # zipfile, json and NumPy each have several errors for a damaged file.
            raise FormatError(
                f"not a whole saved {kind}: {type(error).__name__}: {error}"
            ) from error
