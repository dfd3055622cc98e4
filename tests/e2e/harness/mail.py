"""A real SMTP server on loopback, and a real sendmail client that reaches it."""

import asyncio
import contextlib
import email
import email.policy
import shutil
import threading

import pytest


class MailServer:
    """`command` is for [notify]. Mail to an address in `refused` is turned away."""

    def __init__(self):
        self.command = ""
        self.refused = set()
        self._received = []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "450 mailbox busy"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self._received.append(envelope)
        return "250 OK"

    def take(self):
        """The messages since the last call, by address. Each is sound, and has one recipient."""
        messages = {}
        while self._received:
            envelope = self._received.pop()
            message = email.message_from_bytes(envelope.content, policy=email.policy.strict)
            assert envelope.content.isascii()
            assert envelope.rcpt_tos == [message["To"]] and message["To"] not in messages
            assert message["Date"].datetime and message["From"] and message["Message-ID"]
            messages[str(message["To"])] = message
        return messages


@contextlib.contextmanager
def mail_server():
    smtp = pytest.importorskip("aiosmtpd.smtp", reason="the mail tests need python3-aiosmtpd")
    client = shutil.which("msmtp") or pytest.skip("the mail tests need msmtp")
    server = MailServer()
    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(
        loop.create_server(lambda: smtp.SMTP(server, hostname="lab", loop=loop), "127.0.0.1", 0)
    )
    port = listener.sockets[0].getsockname()[1]
    server.command = f"{client} --host=127.0.0.1 --port={port} --read-envelope-from -t"
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        listener.close()
        loop.close()


def words(message):
    """The plain text, on one line."""
    return " ".join(message.get_body(("plain",)).get_content().split())
