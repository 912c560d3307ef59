"""What a user does on the page. SCREENSHOTS names a folder to keep pictures in."""

import os
from pathlib import Path

from playwright.sync_api import expect

from scripts.devtools.project import DOMAIN
from tests.documents.pdfs import text_pdf

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 780}
MARKUP = "<img src=x onerror=alert(1)>"
FAULT = "Error E24: the drain hose is blocked.\nStraighten it and clean the filter."
FILLER = "Load the racks from the back to the front.\n" * 40
MANUAL = text_pdf(
    *(f"Chapter {n}\n{FILLER}{FAULT if n == 37 else ''}" for n in range(1, 41))
)
_UNDEFINED = """() => ![...document.querySelector('home-assistant').shadowRoot
    .querySelector('home-assistant-main').shadowRoot
    .querySelectorAll('assistant-files-panel')]
    .flatMap(panel => [...panel.shadowRoot.querySelectorAll('*')])
    .some(one => one.localName.includes('-') && !customElements.get(one.localName))"""


def visit(ha, page, folder=""):
    page.goto(f"{ha.url}/{DOMAIN}{folder and f'#folder={folder}'}")
    expect(page.get_by_role("navigation", name="Folders")).to_be_visible()


def look(page, name):
    """Check that Home Assistant has every element in use, and that the page fits."""
    page.wait_for_function(_UNDEFINED)
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    if not (folder := os.environ.get("SCREENSHOTS")):
        return
    browser, before = page.context.browser.browser_type.name, page.viewport_size
    page.mouse.move(0, 0)
    for device, viewport in (("phone", PHONE), ("desktop", DESKTOP)):
        page.set_viewport_size(viewport)
        for scheme in ("dark", "light") if browser == "chromium" else ("light",):
            if browser == "chromium":
                page.emulate_media(color_scheme=scheme)
            page.wait_for_timeout(400)
            file = Path(folder, f"{name}-{device}-{scheme}-{browser}.png")
            page.screenshot(path=file)
    page.set_viewport_size(before)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).last.click()


def answer(page, name):
    """Press a button that closes the topmost dialog."""
    dialogs = page.locator("assistant-files-panel ha-dialog")
    expect(dialogs.last.get_by_role("button", name=name, exact=True)).to_be_visible()
    count = dialogs.count()
    press(dialogs.last, name)
    expect(dialogs.nth(count - 1)).to_have_count(0)


def row(page, text):
    return page.locator(".listing .row").filter(has_text=text)


def choose(page, name, action):
    """Choose from a file's menu or, without a name, from the folder's."""
    press(page, f"Actions for {name}" if name else "More options")
    page.get_by_role("menuitem", name=action).click()


def give(page, field, files):
    page.locator(f"input[name={field}]").set_input_files(files)


def saved(folder, files):
    """Return the paths of some new files on the user's device."""
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return [folder / name for name in files]


def drop(target, name):
    target.evaluate(
        """(target, name) => {
            const event = new Event("drop", {bubbles: true, cancelable: true});
            event.dataTransfer = new DataTransfer();
            event.dataTransfer.items.add(new File([name], name));
            target.dispatchEvent(event);
        }""",
        name,
    )


def search(page, words):
    page.locator(".files ha-input-search input").fill(words)


def question(page):
    return page.locator(".ask ha-input input")


def ask(page, text):
    question(page).fill(text)
    question(page).press("Enter")
