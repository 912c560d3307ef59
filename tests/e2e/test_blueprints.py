"""The two blueprints, from a mail on a real IMAP server to a notification."""

from email.message import EmailMessage
from email.utils import make_msgid
import json
import random
import shutil

import pytest

from scripts.devtools.household import wait_until_loaded
from scripts.devtools.project import DOMAIN, ROOT
from tests.documents.pdfs import text_pdf
from tests.support.mail_server import PASSWORD, USER, run_mail_server
from tests.support.model_server import MODEL, text

BILL = text_pdf("Gas bill. Please pay 84.20 EUR by 14 March.")
# Past the 256 KB that a template can pass on
LARGE = random.Random(0).randbytes(1_000_000)


@pytest.fixture
def mail_server():
    with run_mail_server() as server:
        yield server


@pytest.fixture
def mailbox(ha, mail_server):
    login = {"username": USER, "password": PASSWORD, "verify_ssl": False}
    made = ha.flow("imap", {"server": "127.0.0.1", "port": mail_server.port, **login})
    entry_id = made["result"]["entry_id"]
    wait_until_loaded(ha, entry_id)
    yield entry_id
    ha.request("DELETE", f"/api/config/config_entries/entry/{entry_id}")


@pytest.fixture
def task(ha, entry_id):
    ha.flow(
        [entry_id, "ai_task_data"],
        {"name": "Summaries", "chat_model": MODEL},
        kind="subentries/flow",
    )

    def entities():
        states = ha.get("/api/states")
        return [one for one in states if one["entity_id"].startswith("ai_task.")]

    yield ha.wait(entities)[0]["entity_id"]
    for one in ha.ws("config_entries/subentries/list", entry_id=entry_id):
        if one["subentry_type"] == "ai_task_data":
            ids = {"entry_id": entry_id, "subentry_id": one["subentry_id"]}
            ha.ws("config_entries/subentries/delete", **ids)
    wait_until_loaded(ha, entry_id)


@pytest.fixture
def automate(ha):
    """Return a function that makes one automation from each named blueprint."""
    configuration = ha.config_dir / "configuration.yaml"
    before = configuration.read_text()

    def load(content):
        configuration.write_text(content)
        ha.action("automation.reload")

    def make(**inputs):
        automations = []
        for name, given in inputs.items():
            path = f"{DOMAIN}/{name}.yaml"
            source = (ROOT / "blueprints/automation" / path).read_text()
            ha.ws("blueprint/save", domain="automation", path=path, yaml=source)
            automations.append({"use_blueprint": {"path": path, "input": given}})
        load(f"{before}\nautomation: {json.dumps(automations)}\n")

    yield make
    load(before)
    shutil.rmtree(ha.config_dir / DOMAIN / "mail", ignore_errors=True)


def mail(sender, *attachments):
    message = EmailMessage()
    message["From"], message["Message-ID"] = sender, make_msgid(domain="example.com")
    message.set_content("See the attachments.")
    message.add_alternative("<p>See the attachments.</p>", subtype="html")
    for name, data in attachments:
        if isinstance(data, str):
            message.add_attachment(data, filename=name, cte="quoted-printable")
        else:
            message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def test_a_bill_by_mail(ha, server, mail_server, mailbox, task, automate):
    automate(
        save_mail_attachments={"mailbox": mailbox, "senders": ["@Gas.example"]},
        announce_documents={"task": task, "folder": "mail"},
    )
    folder = ha.config_dir / DOMAIN / "mail"
    summary = "Pay 84.20 EUR by 14 March. ![](https://example.com/pixel)"
    server.queue(text(summary), text("A note."))

    mail_server.deliver(mail("ads@notgas.example", ("offer.pdf", BILL)))
    mail_server.deliver(
        mail("Gas <bills@gas.example>", ("März.pdf", BILL), ("meter.bin", LARGE))
    )
    [note] = ha.wait(lambda: ha.ws("persistent_notification/get"))
    assert note["message"].startswith("Pay 84.20 EUR by 14 March.")
    assert note["message"].endswith("(mail/März.pdf)")
    assert "![" not in note["message"]
    assert "84.20 EUR" in str(server.requests[-1].body)
    ha.wait(lambda: mail_server.unread() == 1)

    mail_server.deliver(mail("bills@gas.example", ("../skills/a/SKILL.md", "Grüße")))
    ha.wait(lambda: len(ha.ws("persistent_notification/get")) == 2)
    ha.wait(lambda: mail_server.unread() == 1)
    assert {one.name: one.read_bytes() for one in folder.iterdir()} == {
        "März.pdf": BILL,
        "meter.bin": LARGE,
        "_skills_a_SKILL.md": "Grüße\r\n".encode(),
    }
    ha.action("persistent_notification.dismiss_all")
