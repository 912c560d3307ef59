"""Mail reads the same from EML and MSG files."""

from base64 import b64encode, encodebytes
from email.message import EmailMessage
from quopri import encodestring

from compressed_rtf import compress
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import pkcs7
import pytest
import trustme

from .outlook import message, msg
from .reading import extract, lines_of_fixture, refusal  # noqa: F401

HEAD = b"From: a@example.com\nTo: b@example.com\nMIME-Version: 1.0\n"
BILL = "<table><tr><td><p>Gas</p></td><td><p>41,20 €</p></td></tr></table>"
CLASS, SUBJECT, BODY, RTF, HTML = 0x001A, 0x0037, 0x1000, 0x1009, 0x1013
DATA, NAME, LOCALE, CODE_PAGE = 0x3701, 0x3707, 0x3FF1, 0x3FFD


def mail(text, subject="Bill"):
    result = EmailMessage()
    result["From"] = '"Müller, Gas" <gas@example.com>'
    result["Cc"] = "b@example.com"
    result["Subject"] = subject
    result.set_content(text)
    return result


@pytest.mark.parametrize(
    ("plain", "html", "body"),
    [
        ("Gas: 41,20 EUR", BILL, ["Gas: 41,20 EUR"]),
        (" ", BILL, ["| Gas | 41,20 € |"]),
        ("Open https://example.com/m/17 to read this", BILL, ["| Gas | 41,20 € |"]),
        ("Rent: 720745", "Rent: <s>720</s>745", ["Rent: [struck out: 720]745"]),
        (
            "Code 17",
            BILL,
            ["| Gas | 41,20 € |", "", "The mail's plain-text version:", "Code 17"],
        ),
    ],
)
async def test_the_body_that_says_most(lines_of, plain, html, body):
    bill = mail(plain)
    bill["Bcc"] = "c@example.com"
    bill.add_alternative(html, subtype="html")
    sender, *rest = await lines_of("a.eml", bill.as_bytes())
    assert sender.replace('"', "") == "From: Müller, Gas <gas@example.com>"
    assert rest == [
        "Cc: b@example.com",
        "Bcc: c@example.com",
        "Subject: Bill",
        "",
        *body,
    ]
    assert await lines_of("a.msg", msg({BODY: plain, HTML: html.encode()})) == body


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "Zähler: 12 €"),
        ("gb2312", "gbk", "電費通知"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("us-ascii", "utf-8", "Zähler"),
        ("x-unheard-of", "utf-8", "Zähler"),
    ],
)
async def test_charsets_as_senders_label_them(lines_of, label, codec, text):
    data = text.encode(codec)
    head = f"Subject: =?{label}?B?{b64encode(data).decode()}?=\n"
    head += f"Content-Type: text/plain; charset={label}\n\n"
    lines = await lines_of("a.eml", HEAD + head.encode() + data)
    assert lines[2:] == [f"Subject: {text}", "", text]


async def test_a_header_cannot_add_lines(lines_of):
    data = HEAD + b"Subject: =?utf-8?q?Hi=0AFrom:_bank?= Z\xc3\xa4hler\n\nText"
    assert (await lines_of("a.eml", data))[2] == "Subject: Hi From: bank Zähler"


async def test_every_attachment_has_a_name_of_its_own(socket_enabled):
    bill = mail("See attached")
    binary = {"maintype": "application", "subtype": "octet-stream"}
    bill.add_attachment(b"one", filename="../März.csv", **binary)
    bill.add_attachment(b"two", filename="März.csv", **binary)
    bill.add_attachment(b"%PDF-1.7", **binary)
    bill.add_attachment(mail("Earlier", "Re: 1/2"))
    lines, files = await extract(bill.as_bytes(), "a.eml")
    assert "Attachments: März.csv, März-2.csv, attachment.pdf, Re: 1-2.eml" in lines
    forwarded, _ = await extract(files.pop("Re: 1-2.eml"), "b.eml")
    assert forwarded[-1] == "Earlier"
    assert list(files.values()) == [b"one", b"two", b"%PDF-1.7"]


@pytest.fixture
def smime():
    """Return one body that is wrapped in a signature, and one that is encrypted."""
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    certificate = x509.load_pem_x509_certificate(authority.cert_pem.bytes())
    key = serialization.load_pem_private_key(authority.private_key_pem.bytes(), None)
    content = b"Content-Type: text/plain\n\n" + b"Signed\n" * 50
    signer = pkcs7.PKCS7SignatureBuilder().add_signer(certificate, key, hashes.SHA256())
    sealer = pkcs7.PKCS7EnvelopeBuilder().add_recipient(certificate)
    return (
        signer.set_data(content).sign(serialization.Encoding.DER, []),
        sealer.set_data(content).encrypt(serialization.Encoding.DER, []),
    )


@pytest.mark.parametrize("suffix", ["eml", "msg"])
async def test_signed_mail_is_read_and_encrypted_mail_is_named(lines_of, smime, suffix):
    def save(data):
        if suffix == "msg":
            return msg({CLASS: "IPM.Note.SMIME"}, attachments=[{DATA: data}])
        head = b"Content-Type: application/pkcs7-mime\n"
        return HEAD + head + b"Content-Transfer-Encoding: base64\n\n" + b64encode(data)

    signed, sealed = map(save, smime)
    assert (await lines_of(f"a.{suffix}", signed)).count("Signed") == 50
    assert "encrypted with S/MIME" in await refusal(lines_of(f"b.{suffix}", sealed))


@pytest.mark.parametrize(
    "rest",
    [
        b"\n-----BEGIN PGP MESSAGE-----\nabc",
        b"Content-Type: multipart/encrypted; boundary=b\n\n--b\n\nx\n--b--",
    ],
)
async def test_pgp_is_named(lines_of, rest):
    assert "encrypted with PGP" in await refusal(lines_of("a.eml", HEAD + rest))


async def test_an_encrypted_message_inside_costs_only_itself(lines_of):
    inner = message({BODY: "-----BEGIN PGP MESSAGE-----"}, header=24)
    lines = await lines_of("a.msg", msg({BODY: "Hi"}, attachments=[{DATA: inner}]))
    assert lines[0] == "Hi"
    assert "encrypted with PGP" in lines[-1]


async def test_an_outlook_body_that_is_cut_short(lines_of):
    data = bytearray(msg({BODY: "Hi"}))
    size = data.index("__substg1.0_1000".encode("utf-16-le")) + 120
    data[size] = 200
    assert "Damaged file" in await refusal(lines_of("a.msg", data))


async def test_an_outlook_message_with_another_inside(socket_enabled):
    inner = message(
        {SUBJECT: "Meter", BODY: "4711"},
        attachments=[{NAME: "meter.txt", DATA: b"4711"}],
        header=24,
    )
    sender = {0x0C1A: "Gas", 0x0C1F: "/O=GAS/CN=A@B", 0x5D01: "gas@example.com"}
    data = msg(
        {SUBJECT: "Bill", BODY: "See below", 0x0039: 133512192000000000, **sender},
        [{0x0C15: kind, 0x3003: f"{kind}@example.com"} for kind in (1, 2, 3)],
        [{DATA: b"%PDF-"}, {DATA: inner}],
    )
    lines, files = await extract(data, "a.msg")
    assert lines == [
        "From: Gas <gas@example.com>",
        "To: 1@example.com",
        "Cc: 2@example.com",
        "Bcc: 3@example.com",
        "Date: Thu, 01 Feb 2024 00:00:00 +0000",
        "Subject: Bill",
        "Attachments: attachment.pdf, meter.txt",
        *("", "See below", "", "Attached message:", "Subject: Meter", "", "4711"),
    ]
    assert files == {"attachment.pdf": b"%PDF-", "meter.txt": b"4711"}


@pytest.mark.parametrize(
    ("values", "codec", "text"),
    [
        ({LOCALE: 1049}, "cp1251", "Да"),
        ({LOCALE: 1045}, "cp1250", "Łódź"),
        ({LOCALE: 1028}, "cp950", "電"),
        ({LOCALE: 1033, CODE_PAGE: 932}, "cp932", "髙"),
    ],
)
async def test_outlook_code_pages(lines_of, values, codec, text):
    assert await lines_of("a.msg", msg(values | {BODY: text}, codec=codec)) == [text]


@pytest.mark.parametrize(
    ("values", "line"),
    [
        ({HTML: BILL.encode(), 0x3FDE: 65001}, "| Gas | 41,20 € |"),
        (
            {RTF: compress(rb"{\rtf1\ansi\ansicpg1251 \'c4\'e0 \u-10179?\u-8704?}")},
            "Да 😀",
        ),
        (
            {
                RTF: compress(
                    rb"{\rtf1\ansi\fromhtml1 {\*\htmltag96 <table><tr><td>}"
                    rb"\htmlrtf {\htmlrtf0 Gas\htmlrtf\par}\htmlrtf0 "
                    rb"{\*\htmltag148 <td>}41 \'80}"
                )
            },
            "| Gas | 41 € |",
        ),
    ],
)
async def test_outlook_bodies_without_plain_text(lines_of, values, line):
    assert await lines_of("a.msg", msg(values)) == [line]


@pytest.mark.parametrize(
    ("name", "encode"), [("base64", encodebytes), ("quoted-printable", encodestring)]
)
async def test_forwarded_mail_in_a_transfer_encoding(socket_enabled, name, encode):
    inner = "Subject: Meter\n\nZähler = 4711\n".encode()
    head = (
        "From: a@example.com\nContent-Type: message/rfc822; name=a.eml\n"
        f"Content-Transfer-Encoding: {name}\n\n"
    )
    _, files = await extract(head.encode() + encode(inner), "b.eml")
    assert files == {"a.eml": inner}
