"""What the receiving server found out about a mail's From address (RFC 8601)."""

import re

_RESULT = re.compile(r"\s*([a-z-]+)\s*(?:/\s*\d+\s*)?=\s*([a-z]+)")
_TOKEN = re.compile(r'\\.|["()]|[^\\"()]+', re.S)


def from_is_genuine(header: str, *, server_id: str) -> bool | None:
    """None is unknown. `header` must be the topmost: a sender can write any of those below it."""
    if not (header and server_id):
        return None
    server, *clauses = _without_free_text(header.lower()).split(";")
    if server.split()[:1] != [server_id.lower()]:
        return None
    results = {found.groups() for found in map(_RESULT.match, clauses) if found}
    if ("dmarc", "fail") in results:
        return False
    if ("dmarc", "pass") in results:
        return True
    # SPF and DKIM may vouch for another domain than From's, so a pass proves nothing. But
    # forwarding breaks either of them, so a failure counts only when the other does not pass.
    if results & {("spf", "pass"), ("dkim", "pass")}:
        return None
    return False if results & {("spf", "fail"), ("spf", "softfail"), ("dkim", "fail")} else None


def _without_free_text(header: str) -> str:
    """Comments and quoted strings repeat what the sender said, and could pose as a result."""
    kept, depth, quoted = [], 0, False
    for token in _TOKEN.findall(header):
        if token == '"' and not depth:
            quoted = not quoted
        elif token in "()" and not quoted:
            depth = max(depth + (1 if token == "(" else -1), 0)
        elif not depth:
            kept.append(token.replace(";", "") if quoted else token)
    return "".join(kept)
