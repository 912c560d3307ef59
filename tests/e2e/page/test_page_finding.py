"""Searching on the page, and looking at what was found."""

from email.message import EmailMessage
from html import escape

from playwright.sync_api import expect

from scripts.devtools.project import DOMAIN
from tests.documents.pdfs import text_pdf
from tests.documents.workbooks import grid, xlsx

from .steps import (
    FILLER,
    MANUAL,
    MARKUP,
    PHONE,
    answer,
    look,
    press,
    row,
    search,
    visit,
)


def test_a_hit_opens_at_its_words(ha, page):
    ha.write(f"{DOMAIN}/Dishwasher.pdf", MANUAL)
    for month in range(1, 9):
        terms = "".join(
            f"Term {month}.{n} of the contract applies. " for n in range(18)
        )
        ha.write(f"{DOMAIN}/bills/2026-0{month}-01.txt", f"{terms}Your electricity.")
    visit(ha, page)
    expect(row(page, "Dishwasher")).to_contain_text("40 pages")
    search(page, "electricity")
    expect(page.get_by_text("Found in 8 files")).to_be_visible()
    expect(page.locator(".passage mark")).to_have_text(["electricity"] * 8)
    expect(row(page, "2026-08-01")).to_contain_text("Aug 1, 2026")

    search(page, "What does E24 mean? blocked hoses")
    expect(page.locator(".passage mark")).to_have_text(["E24", "hose", "blocked"])
    look(page, "search")
    page.locator(".passage").click()
    expect(page.get_by_role("img", name="Page 37")).to_be_visible()
    expect(page.locator(".sheet polygon")).to_have_count(3)
    expect(page.locator(".sheet polygon").first).to_be_in_viewport()
    look(page, "page")
    press(page, "Text")
    expect(page.locator(".focus")).to_contain_text("Error E24")
    expect(page.locator(".focus mark").first).to_be_in_viewport()
    look(page, "text")
    press(page, "Pages")
    expect(page.get_by_role("img", name="Page 37")).to_be_visible()
    press(page, "Text")
    page.get_by_text("Chapter 39").evaluate("line => line.scrollIntoView()")
    press(page, "Pages")
    expect(page.get_by_role("img", name="Page 39")).to_be_visible()
    press(page, "Next")
    expect(page.get_by_role("img", name="Page 40")).to_be_visible()
    answer(page, "Close")
    expect(page.locator(".passage mark")).to_have_count(3)


def test_tables_and_mail_on_a_phone(ha, workspace, page):
    mail = EmailMessage()
    mail["Subject"], mail["Date"] = "Your trip to Lisbon", "3 Mar 2026 10:00 +0000"
    mail.set_content(f"The tickets are attached. {MARKUP}")
    ticket = text_pdf(f"Flight TP 533\n{FILLER}")
    mail.add_attachment(ticket, "application", "pdf", filename="tickets.pdf")
    long = "Stadtwerke Musterstadt Jahresabrechnung Strom 2026 Nachtrag.eml"
    ha.write(f"{DOMAIN}/home/{long}", mail.as_bytes())
    budget = grid(
        ["Item", "Cost", "Paid to"], ["Rent", 1240, escape(f"A | B {MARKUP}")]
    )
    ha.write(f"{DOMAIN}/home/Budget.xlsx", xlsx(budget))
    page.set_viewport_size(PHONE)
    visit(ha, page)
    row(page, "home").click()
    expect(row(page, long)).to_contain_text("Your trip to Lisbon")
    expect(row(page, long)).to_contain_text("Mar 3, 2026")
    name = row(page, long).locator(".name")
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth")
    look(page, "files")

    row(page, "Budget").click()
    expect(page.locator(".lines th")).to_have_text(["Item", "Cost", "Paid to"])
    expect(page.locator(".lines td")).to_have_text(["Rent", "1240", f"A | B {MARKUP}"])
    look(page, "table")
    page.evaluate("history.back()")
    expect(page.locator(".preview")).to_have_count(0)

    row(page, long).click()
    expect(page.locator(".lines")).to_contain_text(MARKUP)
    # Both are measured in one frame, as the dialog may still be sliding in.
    heading, facts = page.locator(".preview .heading, .preview .facts").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().toJSON())"
    )
    assert heading["bottom"] <= facts["top"] + 1
    look(page, "mail")
    press(page, "tickets.pdf")
    expect(page.get_by_role("img", name="Page 1")).to_be_visible()
    page.evaluate("history.back()")
    expect(page.locator(".preview")).to_have_count(1)
    (workspace / "home" / long).unlink()
    press(page, "Download")
    expect(page.locator(".preview ha-alert")).to_contain_text("is no longer there")
    answer(page, "Close")
    expect(row(page, "Budget")).to_be_visible()
    page.evaluate("history.back()")
    expect(row(page, "home")).to_be_visible()
