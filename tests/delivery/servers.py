"""Real mail servers on loopback, with certificates from a throw-away authority."""

import asyncio
import base64
import grp
import logging
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.processes import free_port

PASSWORD = "mailbox-password"
logging.getLogger("mail.log").disabled = True  # aiosmtpd reports every dropped connection


class Postbox:
    """An aiosmtpd handler. `faults` are answers to DATA; "drop" takes the mail and hangs up."""

    def __init__(self):
        self.mails = []
        self.faults = []
        self.tokens = []
        self.seconds_to_answer = 0
        self.sign_in_fault = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 5.1.1 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        await asyncio.sleep(self.seconds_to_answer)
        fault = self.faults.pop(0) if self.faults else None
        if fault in (None, "drop"):
            self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
            self.mails[-1].recipients = envelope.rcpt_tos
            self.mails[-1].received_at = time.time()
        if fault == "drop":
            server.transport.abort()
        return fault or "250 Queued"

    async def auth_XOAUTH2(self, server, arguments):
        token = base64.b64decode(arguments[1]).decode().partition("auth=Bearer ")[2].strip("\1")
        if token not in self.tokens[-1:]:
            await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=token in self.tokens[-1:], handled=False)


@contextmanager
def smtp_server(certificate, *, implicit_tls=False):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    tls = {"tls_context": context, "require_starttls": True, "auth_required": True}
    postbox = Postbox()
    postbox.port = free_port()
    controller = Controller(
        postbox,
        "127.0.0.1",
        postbox.port,
        server_hostname="mx.test",
        authenticator=lambda *call: AuthResult(
            success=call[-1].password == PASSWORD.encode() and not postbox.sign_in_fault,
            handled=False,
            message=postbox.sign_in_fault,
        ),
        **({"ssl_context": context, "auth_require_tls": False} if implicit_tls else tls),
    )
    controller.start()
    try:
        yield postbox
    finally:
        controller.stop()


_CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
listen = 127.0.0.1
protocols = imap
ssl = required
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
mail_location = maildir:{folder}/mail/%u
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth.conf
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


@contextmanager
def dovecot(certificate, token_url):
    """Gives the TLS and the STARTTLS port. Any user name signs in with PASSWORD or a token."""
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Dovecot is not installed.")
    account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    ports = {"port": free_port(), "starttls_port": free_port()}
    with tempfile.TemporaryDirectory(prefix="signoff-dovecot-") as name:
        folder = Path(name)
        os.chown(folder, account.pw_uid, account.pw_gid)
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        (folder / "oauth.conf").write_text(
            f"introspection_mode = post\nintrospection_url = {token_url}/introspect\n"
            "username_attribute = email\nactive_attribute = active\nactive_value = true\n"
        )
        names = {"user": account.pw_name, "group": grp.getgrgid(account.pw_gid).gr_name}
        (folder / "dovecot.conf").write_text(
            _CONFIGURATION.format(folder=folder, password=PASSWORD, **names, **ports)
        )
        with subprocess.Popen([program, "-F", "-c", folder / "dovecot.conf"]) as process:
            try:
                _wait_for(ports["port"], process)
                yield ports["port"], ports["starttls_port"]
            finally:
                process.terminate()


def _wait_for(port, process):
    for _ in range(200):
        assert process.poll() is None, "Dovecot did not start."
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError("Dovecot did not listen.")
