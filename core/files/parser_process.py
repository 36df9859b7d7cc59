"""The child process of `parse_apart`. It loads no settings and holds no credentials."""

import contextlib
import json
import pkgutil
import resource
import sys


def main(parser: str, memory: str) -> None:
    parse = pkgutil.resolve_name(parser)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (int(memory), int(memory)))
    try:
        answer = json.dumps({"result": parse(sys.stdin.buffer.read())})
    except BaseException as error:  # A Rust panic is no Exception.
        answer = json.dumps({"failure": _kind(error)})
    sys.stdout.write(answer)


def _kind(error: BaseException) -> str:
    words = f"{type(error).__name__} {error}".lower()
    if isinstance(error, MemoryError | RecursionError) or "limit exceeded" in words:
        return "limit"
    return "encrypted" if "password" in words else "corrupt"


if __name__ == "__main__":
    main(*sys.argv[1:])
