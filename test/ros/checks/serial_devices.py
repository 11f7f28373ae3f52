"""Stand-in grippers whose every frame is read or written by the maker's SDK or by pymodbus, and none by Pawl's code."""

import os
import select
import threading
import tty
from pathlib import Path
from typing import Any, Protocol

import dynamixel_sdk
import scservo_sdk
from pymodbus.framer import FramerRTU
from pymodbus.pdu import DecodePDU, ModbusPDU
from pymodbus.pdu.register_message import ReadInputRegistersResponse, WriteMultipleRegistersResponse


class Device(Protocol):
    def take(self, heard: bytes) -> tuple[int, bytes]:
        """How many bytes made a request, if any, and the reply. It raises on one that its library would not send."""


class Wire:
    """A pseudo-terminal with a device at its far end. Leaving raises whatever the device raised."""

    def __init__(self, device: Device) -> None:
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        self.port = os.ttyname(self._far)
        self._device, self._ended = device, threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self._error: Exception | None = None

    def __enter__(self) -> "Wire":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        os.close(self._near)
        os.close(self._far)
        if self._error:
            raise self._error

    def _serve(self) -> None:
        heard = b""
        try:
            while not self._ended.is_set():
                used, reply = self._device.take(heard) if heard else (0, b"")
                heard = heard[used:]
                os.write(self._near, reply)
                if used == 0 and select.select([self._near], [], [], 0.05)[0]:
                    heard += os.read(self._near, 4096)
        except Exception as error:
            self._error = error


def expect_same(heard: bytes, theirs: bytes) -> None:
    if heard != theirs:
        raise AssertionError(f"Pawl sent {heard.hex(' ')}, where the library sends {theirs.hex(' ')}")


class Robotiq:
    """Its fingers go at once to their goal, or to `thing` if that is in the way."""

    def __init__(self) -> None:
        self.frames: list[str] = []
        self.action, self.goal, self.thing = 0, 0, 255
        self._framer = FramerRTU(DecodePDU(is_server=True))

    def go(self, goal: int) -> None:
        self.goal = goal

    def feel(self) -> tuple[int, int, int]:
        """gOBJ, gPO and gCU."""
        return (2, self.thing, 0) if self.goal > self.thing else (3, min(max(self.goal, 3), 230), 0)

    def take(self, heard: bytes) -> tuple[int, bytes]:
        used, request = self._framer.handleFrame(heard, 9, 0)
        if request is None:
            return 0, b""
        expect_same(heard[:used], FramerRTU(DecodePDU(is_server=False)).buildFrame(request))
        self.frames.append(heard[:used].hex(" "))
        reply: ModbusPDU
        if (request.function_code, request.address, request.count) == (16, 1000, 3):
            self.action = request.registers[0] >> 8
            if self.action & 8:
                self.go(request.registers[1] & 255)
            reply = WriteMultipleRegistersResponse(dev_id=9, address=1000, count=3)
        elif (request.function_code, request.address, request.count) == (4, 2000, 3):
            found, position, current = self.feel()
            status = (0x31 if self.action & 1 else 0) | (8 | found << 6 if self.action & 8 else 0)
            reply = ReadInputRegistersResponse(dev_id=9, registers=[status << 8, self.goal, position << 8 | current])
        else:
            raise AssertionError(f"A Robotiq has no answer to {request}")
        return used, self._framer.buildFrame(reply)


class Tap:
    """Takes the place of an SDK's port, and keeps the last packet that the SDK wrote."""

    def __init__(self) -> None:
        self.is_using, self._written = False, b""

    def __getattr__(self, _: str) -> Any:  # noqa: ANN401
        return lambda *_: None

    def writePort(self, packet: list[int]) -> int:
        self._written = bytes(packet)
        return len(packet)

    def packet(self) -> bytes:
        self.is_using = False
        return self._written


class Dynamixel:
    """An XL330, with the addresses that Robotis's SDK lists for it."""

    def __init__(self, position: int, thing: int) -> None:
        listing = Path(dynamixel_sdk.__file__).parents[1] / "dynamixel_easy_sdk/control_table/xl330_m288.model"
        rows = [line.split("\t") for line in listing.read_text().split("Data Name\n")[-1].splitlines() if line]
        self._items = {name: slice(int(address), int(address) + int(size)) for address, size, name in rows}
        self._table, self._thing = bytearray(256), thing
        self._sdk, self._tap = dynamixel_sdk.PacketHandler(2.0), Tap()
        # The Python SDK stuffs a copy of the packet, and then sends the original.
        stuff = self._sdk.addStuffing
        self._sdk.addStuffing = lambda packet: packet.__setitem__(slice(None), stuff(packet))
        self.written: list[tuple[str, int]] = []
        self.stuffed = {"request": 0, "reply": 0}
        start = {"Model Number": 1200, "Operating Mode": 5, "Current Limit": 1750, "Velocity Limit": 446}
        for name, value in {**start, "Present Temperature": 41, "Present Position": position}.items():
            self[name] = value

    def __getitem__(self, name: str) -> int:
        return int.from_bytes(self._table[self._items[name]], "little", signed=True)

    def __setitem__(self, name: str, value: int) -> None:
        item = self._items[name]
        self._table[item] = value.to_bytes(item.stop - item.start, "little", signed=True)

    def take(self, heard: bytes) -> tuple[int, bytes]:
        used = 7 + int.from_bytes(heard[5:7], "little")
        if len(heard) < used:
            return 0, b""
        plain = self._sdk.removeStuffing(list(heard[:used]))
        self.stuffed["request"] += plain[5] != heard[5]
        address, rest, data = plain[8] + 256 * plain[9], plain[10 : 5 + plain[5]], []
        if plain[7] == dynamixel_sdk.INST_READ:
            self._sdk.readTx(self._tap, 1, address, rest[0])
            data = list(self._table[address : address + rest[0]])
        else:
            self._sdk.writeTxOnly(self._tap, 1, address, len(rest), rest)
            self._write(slice(address, address + len(rest)), rest)
        expect_same(heard[:used], self._tap.packet())
        self._sdk.txPacket(self._tap, [0, 0, 0, 0, 1, len(data) + 4, 0, dynamixel_sdk.INST_STATUS, 0, *data, 0, 0])
        self.stuffed["reply"] += len(self._tap.packet()) > len(data) + 11
        return used, self._tap.packet()

    def _write(self, item: slice, data: list[int]) -> None:
        (name,) = (name for name, known in self._items.items() if known == item)
        self._table[item] = data
        self.written.append((name, self[name]))
        if self["Torque Enable"]:
            self["Present Position"] = max(self["Goal Position"], self._thing)
            self["Present Current"] = -self["Goal Current"] if self["Goal Position"] < self._thing else 0


class Feetech:
    """STS servos that hold a LeRobot calibration. Each goes at once to its goal, but not below `thing`."""

    def __init__(self, calibration: dict[str, dict[str, int]], thing: int = 0) -> None:
        self._tap, self._thing = Tap(), thing
        self._sdk = scservo_sdk.sms_sts(self._tap)
        self.instructions: set[int] = set()
        self.tables = {motor["id"]: bytearray(256) for motor in calibration.values()}
        for motor in calibration.values():
            words = {
                scservo_sdk.SMS_STS_MIN_ANGLE_LIMIT_L: motor["range_min"],
                scservo_sdk.SMS_STS_MAX_ANGLE_LIMIT_L: motor["range_max"],
                scservo_sdk.SMS_STS_OFS_L: self._sdk.scs_toscs(motor["homing_offset"], 11),
                scservo_sdk.SMS_STS_PRESENT_POSITION_L: (motor["range_min"] + motor["range_max"]) // 2,
                scservo_sdk.SMS_STS_PRESENT_TEMPERATURE: 41,
            }
            for address, value in words.items():
                self._set(motor["id"], address, value)
        self._start = {servo: self.word(servo, scservo_sdk.SMS_STS_PRESENT_POSITION_L) for servo in self.tables}
        self.farthest = 0

    def away(self, servo: int) -> int:
        """In steps, from where it started. `farthest` is the most that this has been for a joint of the arm."""
        return abs(self.word(servo, scservo_sdk.SMS_STS_PRESENT_POSITION_L) - self._start[servo])

    def word(self, servo: int, address: int) -> int:
        return int(self._sdk.scs_makeword(*self.tables[servo][address : address + 2]))

    def _set(self, servo: int, address: int, value: int) -> None:
        self.tables[servo][address : address + 2] = [self._sdk.scs_lobyte(value), self._sdk.scs_hibyte(value)]

    def _write(self, servo: int, address: int, data: list[int]) -> None:
        self.tables[servo][address : address + len(data)] = data
        goal = self.word(servo, scservo_sdk.SMS_STS_GOAL_POSITION_L)
        if self.tables[servo][scservo_sdk.SMS_STS_TORQUE_ENABLE]:
            load = -self.word(servo, 48) if goal < self._thing else 0
            self._set(servo, scservo_sdk.SMS_STS_PRESENT_POSITION_L, max(goal, self._thing))
            self._set(servo, scservo_sdk.SMS_STS_PRESENT_LOAD_L, self._sdk.scs_toscs(load, 10))
            self.farthest = max(self.farthest, self.away(servo) if servo < 6 else 0)

    def take(self, heard: bytes) -> tuple[int, bytes]:
        if len(heard) < 4 or len(heard) < 4 + heard[3]:
            return 0, b""
        used = 4 + heard[3]
        servo, _, instruction, address, *rest = heard[2 : used - 1]
        self.instructions.add(instruction)
        length, repliers = rest[0], [servo]
        if instruction == scservo_sdk.INST_READ:
            self._sdk.readTx(servo, address, length)
        elif instruction == scservo_sdk.INST_WRITE:
            self._sdk.writeTxOnly(servo, address, len(rest), rest)
            self._write(servo, address, rest)
            length = 0
        elif instruction == scservo_sdk.INST_SYNC_READ:
            reader, repliers = scservo_sdk.GroupSyncRead(self._sdk, address, length), rest[1:]
            for each in repliers:
                reader.addParam(each)
            reader.txPacket()
        else:
            writer, repliers = scservo_sdk.GroupSyncWrite(self._sdk, address, length), []
            for at in range(1, len(rest), 1 + length):
                writer.addParam(rest[at], rest[at + 1 : at + 1 + length])
                self._write(rest[at], address, rest[at + 1 : at + 1 + length])
            writer.txPacket()
        expect_same(heard[:used], self._tap.packet())
        reply = b""
        for each in repliers:
            self._sdk.txPacket([0, 0, each, length + 2, 0, *self.tables[each][address : address + length], 0])
            reply += self._tap.packet()
        return used, reply
