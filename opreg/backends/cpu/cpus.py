"""How many CPUs the process can keep busy."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cpus(root: Path = Path("/")) -> int:
    """Return the CPUs that the process may run on, or its cgroup's quota if that is less."""
    # The process's id stands for its main thread. 0 would stand for this one, which may be pinned.
    has_affinity = hasattr(os, "sched_getaffinity")
    allowed = len(os.sched_getaffinity(os.getpid())) if has_affinity else os.cpu_count() or 1
    return min([allowed, *_quotas(root)])


def _quotas(root: Path) -> Iterator[int]:
    """Yield the quota, rounded up to whole CPUs, of each group that the process is inside."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers:  # version 2
            mount, files = root / "sys/fs/cgroup", ["cpu.max"]
        elif "cpu" in controllers.split(","):
            mount, files = root / "sys/fs/cgroup/cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        # In a container the path may be the host's, and the top of the mount its own group.
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            match " ".join(_read(mount / folder / file) for file in files).split():
                case [quota, period] if quota.isdecimal():
                    yield -(-int(quota) // int(period))


def _read(file: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(file.read_bytes())
    return ""
