"""Whether a failed HTTP call can have reached the other side."""

import ssl

from urllib3.exceptions import ConnectTimeoutError

from integrations.problems import Problem


def never_sent(error: BaseException | None) -> Problem | None:
    """The problem, if the call failed while connecting. None means that it may have arrived."""
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            return Problem.BAD_CERTIFICATE
        if isinstance(error, ConnectTimeoutError):  # also a refusal or an unknown name
            return Problem.UNREACHABLE
        error = error.__cause__ or error.__context__
    return None
