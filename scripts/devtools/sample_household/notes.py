"""Daily notes, notes on one subject, and what the assistant was told to remember."""

from datetime import timedelta

from .household import Household

# ruff: noqa: E501

_CHORES = (
    "Took the bottles to the bank.",
    "Mia had swimming, and Tom picked her up.",
    "Watered the tomatoes.",
    "Emptied the dishwasher twice.",
    "Rang Mum about the summer.",
    "Worked from home because of the rain.",
    "Coffee with Jo in town.",
    "Leo lost another glove.",
    "Ran along the lake before breakfast.",
    "Hoovered the car.",
)
_NOTES = {
    "notes/car.md": "# Car\n\nSkoda Octavia, LI-AC 482.\n\nThe car insurance is with Alpina, policy KF-209-4471, and it renews on 1 April.\n\nTyre pressure: 2.3 bar at the front and 2.5 at the back. The winter tyres are stored at Reifen Maier.\n",
    "notes/wifi.md": "# Wi-Fi\n\nThe guest network is Carter-Guests, and its password is lakeview-otter-42.\n",
    "notes/house.md": "# Around the flat\n\nThe stopcock is in the cellar, behind the grey shelf.\n\nThe living room is painted in Sage Mist 214, and the hall in plain white.\n",
    "notes/pancakes.md": "# Gran's pancakes\n\n250 g flour, 3 eggs, 500 ml milk and a pinch of salt. Let the batter rest for half an hour.\n",
    "packing.txt": "passports\nchargers\nsun cream\nswimming things\n",
}


def add(home: Household) -> None:
    """Add the notes."""
    days = [home.day(1, 2) + timedelta(5 * step) for step in range(73)]
    descaled = days[4::12]
    special = dict.fromkeys(descaled, "Descaled the coffee machine.")
    special[days[57]] = "Changed the batteries in the smoke alarms."
    for day in days:
        lines = filter(None, [*home.random.sample(_CHORES, 3), special.get(day)])
        text = "".join(f"- {line}\n" for line in lines)
        home.add(f"journal/{day}.md", text, day)
    for path, text in _NOTES.items():
        home.add(path, text)
    home.add(
        "memory.md",
        f"- {home.day(3, 8)}: Leo is allergic to hazelnuts\n"
        f"- {home.day(9, 21)}: The spare key is with Mrs Albrecht next door\n"
        f"- {home.day(12, 12)}: Paul has our ladder\n",
    )
    for question in (
        ("When did I last descale the coffee machine?", descaled[-1], f"journal/{descaled[-1]}.md"),
        (f"How many times did I descale it in {home.year}?", len(descaled), "journal/*", "grep_files"),
        ("When were the smoke alarm batteries changed?", days[57], f"journal/{days[57]}.md"),
        ("Who is our car insurance with?", "Alpina", "notes/car.md"),
        ("What is the guest wifi password?", "lakeview-otter-42", "notes/wifi.md"),
        ("Where do I turn off the water?", "In the cellar, behind the grey shelf", "notes/house.md"),
        ("What is on my packing list?", "Passports, chargers, sun cream, swimming things", "packing.txt", "read_file"),
        ("Who has our ladder?", "Paul", "memory.md"),
    ):  # fmt: skip
        home.ask(*question)
