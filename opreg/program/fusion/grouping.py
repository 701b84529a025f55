"""Gathers calls into groups that can each be one chain.

A group stays open to later calls until something outside it needs one of its values. It takes its
place in the order only then, so open groups never depend on each other, and any two may merge.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from opreg.program.call import Call
from opreg.program.fusion.kinds import kind_of, reduction_of
from opreg.spec.tracer import Value

# Whether a value has each element or each row of its group, or is a total that only its end gives.
Role = Literal["element", "row", "total"]

MOST_CALLS = 96


class Rows(NamedTuple):
    """A length of row, or 0 for any. Rows that are not folded may be joined into longer ones."""

    length: int = 0
    are_folded: bool = False

    def shared_with(self, other: "Rows") -> "Rows | None":
        """Return rows that serve both."""
        short, long = sorted((self, other))
        can_join = long.are_folded and not short.are_folded
        fits = short.length in (0, long.length) or (can_join and long.length % short.length == 0)
        return long if fits else None


@dataclass(eq=False)
class Group:
    """`reads` are the values from outside it that are as large as it is."""

    size: int
    rows: Rows = field(default_factory=Rows)
    roles: dict[Value, Role] = field(default_factory=dict)
    reads: set[Value] = field(default_factory=set)
    is_open: bool = True

    def admits(self, rows: Rows, calls: int = 1) -> bool:
        """Return whether it has room for so many calls, which need these rows."""
        fits = self.rows.shared_with(rows) is not None
        return self.is_open and fits and len(self.roles) + calls <= MOST_CALLS

    def require(self, rows: Rows) -> None:
        """Take on rows that it admits."""
        self.rows = self.rows.shared_with(rows) or self.rows


def grouped(calls: Sequence[Call]) -> list[Call | Group]:
    """Return the groups and the other calls, in an order in which they can be run."""
    grouping = _Grouping(calls)
    for call in calls:
        grouping.take(call)
    while grouping.postponed:
        grouping.resume()
    grouping.close([*grouping.groups.values()])
    return grouping.order


class _Grouping:
    def __init__(self, calls: Sequence[Call]) -> None:
        self.order: list[Call | Group] = []
        self.groups: dict[Value, Group] = {}
        # Small calls on totals wait here, so that the groups which make those need not close yet.
        self.postponed: dict[Call, Group] = {}
        self._unread = Counter(x for call in calls for x in call.data_reads())
        self._last_reader: dict[Value, Group] = {}
        self._grown: dict[Group, None] = {}

    def take(self, call: Call) -> None:
        kind, operands, y = kind_of(call), call.data_reads(), call.outputs[0]
        while awaited := [group for x in operands if (group := self._awaited(x))]:
            if kind and all(y.size < group.size for group in awaited):
                self.postponed[call] = awaited[0]
                return
            self.close(awaited)
            self.resume()
        self._unread.subtract(operands)
        if kind == "element":
            self._take_element(call)
        elif kind == "view" and (group := self._open_group(operands[0])):
            self._join(group, call, group.roles[operands[0]])
        elif kind != "reduction" or not self._take_reduction(call):
            self.close(map(self._open_group, operands))
            if kind not in ("view", "slice"):
                self._close_the_costly()
            self.order.append(call)

    def resume(self) -> None:
        """Take the calls that were postponed."""
        postponed, self.postponed = self.postponed, {}
        self.close(postponed.values())
        for call in postponed:
            self.close(self.groups[x] for x in call.data_reads() if self._is_total(x))
            self.take(call)

    def close(self, groups: Iterable[Group | None]) -> None:
        for group in groups:
            if group and group.is_open:
                group.is_open = False
                self.order.append(group)

    def _close_the_costly(self) -> None:
        """Waiting would hold more tensors for a group than running it leaves."""
        for group in self._grown:
            held = sum(bool(x.origin.spec) and not self._unread[x] for x in group.reads)
            left = sum(self._unread[y] > 0 for y, role in group.roles.items() if role == "element")
            self.close([group] if held > left else [])
        self._grown = {}

    def _open_group(self, x: Value) -> Group | None:
        return group if (group := self.groups.get(x)) and group.is_open else None

    def _is_total(self, x: Value) -> bool:
        group = self._open_group(x)
        return group is not None and group.roles[x] == "total"

    def _awaited(self, x: Value) -> Group | None:
        if x.origin in self.postponed:
            return self.postponed[x.origin]
        return self.groups[x] if self._is_total(x) else None

    def _take_element(self, call: Call) -> None:
        y, operands = call.outputs[0], call.data_reads()
        sources = dict.fromkeys(filter(None, map(self._open_group, operands)))
        own = None
        for group in sorted(sources, key=lambda group: -group.size):
            inside = [x for x in operands if x in group.roles]
            if not (group.admits(Rows()) and all(_fits(group, x, y) for x in inside)):
                self.close([group])
            elif own is None:
                own = group
            elif not self._merge(own, group):
                self.close([group])
        own = own or Group(y.size)
        self._join(own, call, "element" if y.size == own.size else "row")

    def _take_reduction(self, call: Call) -> bool:
        x, (length, can_fold, can_total) = call.reads()[0], reduction_of(call)
        ways: dict[Role, Rows] = {"row": Rows(length, True)} if can_fold else {}
        if can_total:
            ways["total"] = Rows(length if call.outputs[0].size > 1 else 0)
        made_in = self._open_group(x)
        for group in (
            made_in if made_in and made_in.roles[x] == "element" else None,
            Group(x.size),
        ):
            for role, rows in ways.items():
                if group and group.admits(rows):
                    self.close([made_in] if made_in is not group else [])
                    group.require(rows)
                    self._join(group, call, role)
                    return True
        return False

    def _join(self, group: Group, call: Call, role: Role) -> None:
        group.roles[call.outputs[0]], self.groups[call.outputs[0]] = role, group
        self._grown[group] = None
        for x in call.data_reads():
            if x.size == group.size and x not in group.roles:
                # Two groups that read one tensor then read it once.
                if (other := self._last_reader.get(x, group)) is not group:
                    self._merge(group, other)
                group.reads.add(x)
                self._last_reader[x] = group

    def _merge(self, group: Group, other: Group) -> bool:
        if not (other.is_open and other.size == group.size):
            return False
        if not group.admits(other.rows, len(other.roles) + 1):
            return False
        group.require(other.rows)
        group.roles = other.roles | group.roles
        group.reads |= other.reads
        self.groups.update(dict.fromkeys(other.roles, group))
        self._last_reader.update(dict.fromkeys(other.reads, group))
        self.postponed = {call: group if of is other else of for call, of in self.postponed.items()}
        other.is_open = False
        return True


def _fits(group: Group, x: Value, y: Value) -> bool:
    """Return whether x, broadcast to y, has the group's elements or rows in their order."""
    if x.size == y.size or group.roles[x] != "row" or y.size != group.size:
        return bool(x.size == y.size)
    shape = (1,) * (y.rank - x.rank) + x.shape
    rank = max((axis + 1 for axis, n in enumerate(shape) if n != 1), default=0)
    return shape[:rank] == y.shape[:rank] and math.prod(y.shape[rank:]) == group.rows.length
