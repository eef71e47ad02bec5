"""A program that this machine cannot load is reported as that, before any trial."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from conformance.node.nvml import library
from conformance.targets.artifacts.loader import obstacle


def compiled(source, out, *flags):
    subprocess.run(["cc", "-xc", "-", "-xnone", "-o", out, *flags], input=source, text=True, check=True)
    return Path(out)


def plain(folder, *flags):
    return compiled('#include <stdio.h>\nint main() { return !fopen("ran", "w"); }', folder / "program", *flags)


def for_a_newer_glibc(folder):
    program = plain(folder)
    program.write_bytes(re.sub(rb"GLIBC_2\.\d\d\0", b"GLIBC_2.99\0", program.read_bytes()))
    return program


def linked_to(folder, name):
    shared = compiled("int answer() { return 0; }", folder / "shared.so", "-shared", f"-Wl,-soname,{name}")
    return compiled("int answer(); int main() { return answer(); }", folder / "program", shared)


def edited(folder, edit):
    program = plain(folder)
    program.write_bytes(edit(program.read_bytes()))
    return program


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (for_a_newer_glibc, "it needs glibc 2.99, and this machine has 2."),
        (lambda folder: linked_to(folder, "libacme.so.3"), "it needs libacme.so.3, which this machine lacks; install"),
        (lambda folder: plain(folder, "-Wl,--dynamic-linker=/no/ld-musl.so.1"), "install the package musl"),
        (lambda folder: edited(folder, lambda raw: raw[:18] + b"\x16\0" + raw[20:]), "it is built for s390x"),
        (lambda folder: edited(folder, lambda raw: raw[:70]), "it is damaged or cut short"),
        (lambda folder: edited(folder, lambda _: b"#!/no/python3\n"), "its interpreter '/no/python3' is not on"),
        (lambda folder: edited(folder, lambda _: b"\xcf\xfa\xed\xfe"), "it is a program for macOS"),
    ],
    ids=["glibc", "library", "loader", "architecture", "cut short", "interpreter", "macOS"],
)
def test_the_run_names_the_cause_and_blames_no_target(suite, tmp_path, make, words):
    said = suite("run", "--target=hami", f"--set=binary={make(tmp_path)}", "--out=out")
    assert said.status == 3, said
    assert "settings.binary: this machine cannot load" in said.stderr
    assert words in said.stderr
    assert not Path("out").exists()


def test_a_program_that_only_a_command_names(suite, tmp_path):
    program = for_a_newer_glibc(tmp_path)
    Path("acme.yaml").write_text(
        "schema_version: 1\nname: acme\nidentity: {organization: a, project: b, version: '1'}\n"
        f"dialect: stock\nfamilies: [vgpu]\ncomponents: [{{name: a, command: [{program}]}}]"
    )
    said = suite("run", "--target=acme.yaml", "--out=out")
    assert said.status == 3
    assert f"components[0].command: this machine cannot load {program}: it needs glibc 2.99" in said.stderr


def test_a_sound_program_is_not_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert obstacle(plain(tmp_path)) is None
    assert not Path("ran").exists()


def test_the_libraries_that_a_component_will_have_count(tmp_path, monkeypatch):
    assert obstacle(linked_to(tmp_path, library.NAME)) is None
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=os.pathsep)
    assert obstacle(linked_to(tmp_path, "shared.so")) is None
