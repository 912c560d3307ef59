"""Dovecot on loopback, with one empty mailbox. It takes Debian's dovecot-imapd 2.3."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import EmailMessage
import grp
import imaplib
import os
from pathlib import Path
import pwd
import ssl
import subprocess
import tempfile
import time

from scripts.devtools.processes import free_port, stop_process

USER, PASSWORD = "owner", "not-a-secret"
_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
mail_location = maildir:{folder}/mail
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


@dataclass
class MailServer:
    """A running server."""

    port: int

    def connect(self) -> imaplib.IMAP4_SSL:
        """Return a client that is in the inbox."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        client = imaplib.IMAP4_SSL(
            "127.0.0.1", self.port, ssl_context=context, timeout=20
        )
        client.login(USER, PASSWORD)
        client.select()
        return client

    def deliver(self, mail: EmailMessage) -> None:
        """Put an unread mail in the inbox."""
        with self.connect() as client:
            client.append("INBOX", None, None, mail.as_bytes())

    def unread(self) -> int:
        """Count the unread mail."""
        with self.connect() as client:
            return len(client.search(None, "UNSEEN")[1][0].split())


@contextmanager
def run_mail_server() -> Iterator[MailServer]:
    """Run the server as an ordinary user: Dovecot serves no mail as root."""
    user = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
    server = MailServer(free_port())
    with tempfile.TemporaryDirectory() as name:
        folder, prefix = Path(name), _become(user, name)
        key, cert, config = (folder / one for one in ("key.pem", "cert.pem", "conf"))
        request = ["openssl", "req", "-x509", "-nodes", "-subj", "/CN=localhost"]
        subprocess.run(
            [*prefix, *request, "-keyout", key, "-out", cert],
            check=True,
            capture_output=True,
        )
        config.write_text(
            _CONFIG.format(
                folder=folder,
                user=user.pw_name,
                group=grp.getgrgid(user.pw_gid).gr_name,
                password=PASSWORD,
                port=server.port,
            )
        )
        config.chmod(0o644)
        process = subprocess.Popen([*prefix, "/usr/sbin/dovecot", "-F", "-c", config])
        try:
            _wait_for(server, process)
            yield server
        finally:
            stop_process(process)


def _become(user: pwd.struct_passwd, folder: str) -> list[str]:
    """Give a user a folder, and return what runs a command as that user."""
    uid, gid = user.pw_uid, user.pw_gid
    if uid == os.geteuid():
        return []
    try:
        os.chown(folder, uid, gid)
    except OSError:  # Root only in a user namespace, which has no other user.
        return ["unshare", f"--map-user={uid}", f"--map-group={gid}"]
    return ["setpriv", f"--reuid={uid}", f"--regid={gid}", "--clear-groups"]


def _wait_for(server: MailServer, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        with suppress(ConnectionRefusedError):
            server.unread()
            return
        time.sleep(0.1)
    raise RuntimeError("Dovecot did not start")
