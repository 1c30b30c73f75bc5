"""Writes the module that tells cffi what the headers declare. Usage: declare.py OUTPUT HEADER..."""

import re
import sys
from pathlib import Path

import cffi

# What cffi's parser does not take, in the order in which it must go.
LEFT_OUT = [
    r"/\*.*?\*/",
    r"^#ifdef __cplusplus$.*?^#endif$",
    r"^static inline .*?^}$",
    r"^extern [^;]* shardsim_plugin;$",
    r"^#(?!define \w+ (?:\d+|0x\w+) *$)(?:[^\n]*\\\n)*[^\n]*$",
    r"\bSHARDSIM_API\b",
]


def declarations(header: Path) -> str:
    text = header.read_text(encoding="utf-8").replace("UINT32_MAX", "0xffffffff")
    for pattern in LEFT_OUT:
        text = re.sub(pattern, "", text, flags=re.DOTALL | re.MULTILINE)
    return text


def main(output: str, *headers: str) -> None:
    ffi = cffi.FFI()
    for header in headers:
        ffi.cdef(declarations(Path(header)))
    ffi.set_source("shardsim._declarations", None)
    ffi.emit_python_code(output)
    Path(output).touch()  # cffi leaves a file alone that would not change, and the build would run this again


if __name__ == "__main__":
    main(*sys.argv[1:])
