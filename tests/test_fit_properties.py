"""Seeded laws of fit, which hold whatever an allocator would do."""

from dataclasses import replace
from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st
from test_audit_properties import HARDWARE, pods, shares

from conformance.devices.counters import excess, on_device
from conformance.devices.fit import placements, pod_fits
from conformance.files import bundled

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


@st.composite
def nodes(draw):
    """Hardware, and the grants that are on it."""
    hardware, grants = bundled.hardware(draw(st.sampled_from(HARDWARE))), []
    for share in draw(st.lists(shares(hardware), max_size=4)):
        if choices := list(islice(placements(share, hardware, parts(grants), must=False), 20)):
            grants.append(draw(st.sampled_from(choices)))
    return hardware, grants


def parts(grants):
    return [part for grant in grants for part in grant]


@seeded
@given(nodes(), st.data())
def test_what_must_fit_may_and_room_never_hurts(node, data):
    hardware, grants = node
    pod, used = data.draw(pods(hardware)), parts(grants)
    may = pod_fits(pod, hardware, used, must=False)

    assert may or not pod_fits(pod, hardware, used, must=True)
    assert not may or pod_fits(pod, hardware, parts(grants[1:]), must=False)
    assert may == pod_fits(pod, hardware, used[::-1], must=False)


@seeded
@given(nodes(), st.data())
def test_a_failed_device_takes_away_exactly_the_placements_on_it(node, data):
    hardware, grants = node
    share, failed = data.draw(shares(hardware)), data.draw(st.sampled_from(hardware.devices))
    devices = tuple(replace(device, healthy=device != failed) for device in hardware.devices)

    before = list(placements(share, hardware, parts(grants), must=False))
    after = list(placements(share, replace(hardware, devices=devices), parts(grants), must=False))

    assert after == [grant for grant in before if not on_device(grant, failed.id)]
    assert not any(excess(hardware, on_device(parts([*grants, *after[:1]]), each.id)) for each in hardware.devices)
