# SPDX-License-Identifier: MIT
"""Moves the times of packets, so that they start near 0 and do not jump."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import av
from av import Packet
from av.container import InputContainer
from av.format import Flags

from .report import clock, say

# A clock that starts further from 0, or jumps further, is a broadcast's or a camera's.
FAR_START = 1
JUMP_BACK, JUMP_AHEAD = Fraction(1, 4), 10


class Timeline:
    def __init__(self, container: InputContainer) -> None:
        start = Fraction(container.start_time or 0, av.time_base)
        self.may_jump = Flags.ts_discont in Flags(container.format.flags)
        self.shift = -start if abs(start) > FAR_START else Fraction(0)
        self.ends: dict[int, Fraction] = {}  # of each stream's last packet
        self.shifts: dict[int, Fraction] = {}
        self.latest = Fraction(0)  # the time until which any packet so far is shown

    def place(self, packet: Packet[Any]) -> Fraction:
        """Returns the time since the stream's last packet ended, or 0 at a jump."""
        index, unit = packet.stream_index, packet.time_base
        shift, gap = self.shift, Fraction(0)
        if packet.dts is not None and packet.stream.type in ("video", "audio"):
            shift = self.follow(index, packet.dts * unit)
            start = packet.dts * unit + shift
            if shift == self.shifts.get(index):
                gap = start - self.ends[index]
            self.shifts[index] = shift
            self.ends[index] = start + (packet.duration or 0) * unit
            delay = 0 if packet.pts is None else (packet.pts - packet.dts) * unit
            self.latest = max(self.latest, self.ends[index] + delay)
        if packet.dts is not None:
            packet.dts += round(shift / unit)
        if packet.pts is not None:
            packet.pts += round(shift / unit)
        return gap

    def follow(self, index: int, time: Fraction) -> Fraction:
        """Streams meet a jump one by one, and must agree on it to stay in step."""
        if not self.may_jump or index not in self.ends:
            return self.shift
        for shift in self.shifts[index], self.shift:
            if self.ends[index] - JUMP_BACK < time + shift < self.latest + JUMP_AHEAD:
                return shift
        end = max(self.ends.values())
        say(f"the input's clock jumps at {clock(float(end))}, so its parts are joined")
        self.shift = end - time
        return self.shift
