import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.plc import rtu, stx

quick = settings(derandomize=True, deadline=None, max_examples=150)
noise = st.binary(max_size=60)
READ_TEN = bytes.fromhex("01 03 0000 000a c5cd")


class Ten:
    def read(self, address, count):
        return range(10)[address : address + count] if address + count <= 10 else None

    def write(self, address, words):
        return address + len(words) <= 10


def test_a_frame_has_the_standard_crc():
    assert rtu.framed(1, READ_TEN[1:-2]) == READ_TEN


@quick
@given(noise, noise)
def test_a_request_is_found_among_noise(before, after):
    assert rtu.find_request(before + READ_TEN + after, 1) == (READ_TEN[1:-2], after)


def test_a_cut_off_header_does_not_swallow_the_next_request():
    assert rtu.find_request(bytes.fromhex("01 10 0000 007b f6") + READ_TEN, 1)


def test_other_units_and_damaged_frames_are_ignored():
    assert rtu.find_request(READ_TEN, 2) is None
    for bit in range(8 * len(READ_TEN)):
        damaged = (int.from_bytes(READ_TEN, "big") ^ 1 << bit).to_bytes(len(READ_TEN), "big")
        assert rtu.find_request(damaged, 1) is None


@pytest.mark.parametrize(
    ("request_pdu", "reply_pdu"),
    [
        ("03 0008 0002", "03 04 0008 0009"),
        ("03 0009 0002", "83 02"),
        ("03 0000 0000", "83 03"),
        ("06 0002 0007", "06 0002 0007"),
        ("10 0001 0002 04 0005 0006", "10 0001 0002"),
        ("10 0001 0002 02 0005", "90 03"),
        ("05 0000 ff00", "85 01"),
    ],
)
def test_replies(request_pdu, reply_pdu):
    assert rtu.answer(bytes.fromhex(request_pdu), Ten()) == bytes.fromhex(reply_pdu)


@quick
@given(noise, st.integers(1, 32767), st.lists(st.integers(0, 32767), min_size=3, max_size=3))
def test_an_ascii_message_survives_noise_and_is_not_taken_for_the_other_ends(junk, sequence, words):
    heard = junk + stx.encode(stx.FROM_PLC, sequence, words) + junk
    assert list(stx.decode(heard, stx.FROM_PLC, 3)) == [(sequence, words)]
    assert list(stx.decode(heard, stx.FROM_STATION, 3)) == []


def test_no_changed_digit_passes_the_ascii_checksum():
    message = stx.encode(stx.FROM_PLC, 12, [2, 300])
    for index in range(len(message)):
        changed = message[:index] + bytes([message[index] ^ 1]) + message[index + 1 :]
        assert list(stx.decode(changed, stx.FROM_PLC, 2)) == []
