"""Manuals, of which two are German, and a long handbook that is about none of it."""

from .formats import pdf
from .household import Household

# ruff: noqa: E501

DISHWASHER = "manuals/9001676154_B.pdf"
WASHER = "manuals/WM-7400_user_guide.pdf"
COFFEE = "manuals/5713249871.pdf"
BOILER = "manuals/6720884312.pdf"
HANDBOOK = "work/HB-rev14.pdf"

_DISHWASHER = (
    "# Geschirrspüler GS 46 Gebrauchsanleitung\nHellmann Hausgeräte\nLesen Sie diese Anleitung, bevor Sie das Gerät in Betrieb nehmen, und bewahren Sie sie für später auf.",
    "## Sicherheit\nDas Gerät ist nur für den Haushalt bestimmt. Messer gehören mit der Spitze nach unten in den Besteckkorb. Stellen Sie sich nicht auf die offene Tür.\n## Kindersicherung\nHalten Sie die Taste Timer vier Sekunden lang gedrückt, bis CL in der Anzeige steht. Auf dieselbe Weise heben Sie die Sperre wieder auf.",
    "## Spezialsalz\nWenn die Salzanzeige leuchtet, schrauben Sie den Behälter im Boden auf und füllen 1,3 kg Spezialsalz ein. Verwenden Sie kein Speisesalz.\n## Klarspüler\nAb Werk ist die Stufe r:05 eingestellt. Bei Schlieren wählen Sie eine niedrigere Stufe, bei Wasserflecken eine höhere.",
    "## Programme\nProgramm\tDauer\tWasser\nEco 50\t3:45 Std.\t9,5 Liter\nIntensiv 70\t2:15 Std.\t13 Liter\nGlas 40\t1:40 Std.\t11 Liter\nSchnell 45\t0:29 Std.\t10 Liter",
    "## Siebe reinigen\nPrüfen Sie die Siebe einmal in der Woche. Drehen Sie den Siebzylinder gegen den Uhrzeigersinn, nehmen Sie ihn heraus und spülen Sie ihn unter fließendem Wasser ab.\n## Sprüharme\nKalk kann die Düsen verstopfen. Ziehen Sie den unteren Arm nach oben ab.",
    "## Störungen beheben\nE09: Die Heizung ist defekt. Rufen Sie den Kundendienst.\nE15: In der Bodenwanne steht Wasser. Schließen Sie den Wasserhahn und rufen Sie den Kundendienst.\nE22: Die Siebe sind verschmutzt. Reinigen Sie die Siebe.\nE24: Der Ablaufschlauch ist geknickt oder verstopft. Verlegen Sie den Schlauch ohne Knick und reinigen Sie den Anschluss am Siphon.\nE25: Die Abwasserpumpe ist blockiert. Entfernen Sie Fremdkörper unter der Abdeckung.",
    "## Kundendienst\nSie erreichen uns von Montag bis Freitag unter 089 5550 1234. Halten Sie die Nummer vom Typenschild an der Tür bereit.\n## Garantie\nDie Garantie gilt 24 Monate ab dem Kauf.",
)
_WASHER = (
    "# Washing Machine WM-7400 User Guide\nNordvik Appliances\nRead all of these instructions before you use the machine, and keep them for later.",
    "## Installation\nRemove the four transport bolts from the back before the first wash. Level the machine with its feet, or it will walk while it spins.",
    "## Programmes\nProgramme\tLargest load\tSpin\nCotton\t8 kg\t1400 rpm\nSynthetics\t4 kg\t1200 rpm\nWool\t2 kg\t800 rpm\nQuick\t3 kg\t1200 rpm",
    "## Care\nRun Drum Clean with an empty drum after every 40 washes. Leave the door ajar so that the seal can dry.\n## Opening the door in a power cut\nOpen the flap at the bottom right, drain the water, and pull the orange tab downwards.",
    "## Error codes\nE10: No water is coming in. Open the tap and clean the inlet mesh.\nE18: The pump filter is blocked. Clean it.\nE24: The door is not locked. Push it shut until it clicks, and start again.\nE32: The load is unbalanced. Spread out the laundry.",
)
_COFFEE = (
    "# Barista One Coffee Machine\nInstructions for use\nRinse the water tank and all of the loose parts before you make the first cup.",
    "## Grinder\nTurn the dial only while the grinder is running. Setting 1 is the finest and setting 7 the coarsest.\n## Milk frother\nTake the nozzle apart after each use and wash it in warm water.",
    "## Descaling\nWhen the orange drop flashes, pour 125 ml of descaler into the tank and fill it with water up to mark A. Hold the steam button for five seconds. The cycle takes about 25 minutes. Never use vinegar.",
    "## Water filter\nReplace the cartridge after two months, or after 50 litres.\n## Brew group\nRinse it once a week without detergent. It must not go in the dishwasher.",
)
_BOILER = (
    "# Gas-Brennwertkessel Therma 24\nBedienungsanleitung für den Betreiber\nBei Gasgeruch öffnen Sie die Fenster, verlassen das Haus und rufen von draußen den Versorger an.",
    "## Betriebsdruck prüfen\nBei kalter Anlage soll das Manometer zwischen 1,2 und 1,8 bar zeigen. Liegt der Druck darunter, füllen Sie über den blauen Hahn Wasser nach.",
    "## Urlaub\nStellen Sie den Drehknopf auf das Symbol Schneeflocke. Der Frostschutz hält die Räume dann auf 8 Grad.\n## Warmwasser\nAb Werk sind 55 Grad eingestellt.",
    "## Störungsanzeigen\nF22: Der Wasserdruck ist zu niedrig. Füllen Sie Wasser nach.\nF28: Die Zündung ist fehlgeschlagen. Prüfen Sie den Gashahn und drücken Sie drei Sekunden lang die Taste Reset.\nF75: Die Pumpe läuft nicht an. Rufen Sie den Fachbetrieb.",
)
_TOPICS = (
    "travel expenses",
    "error reports",
    "the staff kitchen and its dishwasher",
    "insurance on business trips",
    "company cars",
    "holiday requests",
    "machine safety",
    "coffee breaks",
    "passwords",
    "rent for equipment",
    "notice periods",
    "invoices from suppliers",
)
_SUBJECTS = ("Each employee", "The line manager", "A contractor", "The site office")
_DUTIES = (
    "must record every question about",
    "should review the rules on",
    "is expected to report any error concerning",
    "may ask the personnel department about",
    "has to keep the documents that relate to",
)
_TERMS = (
    "within ten working days",
    "before the end of the quarter",
    "unless a local agreement says otherwise",
    "on the form that is provided for it",
    "when the last audit has called for that",
)


def add(home: Household) -> None:
    """Add the manuals and the handbook."""
    home.add(DISHWASHER, pdf(*_DISHWASHER))
    home.add(WASHER, pdf(*_WASHER))
    home.add(COFFEE, pdf(*_COFFEE))
    home.add(BOILER, pdf(*_BOILER))
    pages = [_handbook_page(home, number) for number in range(1, 61)]
    home.add(HANDBOOK, pdf("# Corvane Logistics Employee Handbook", *pages))
    for question in (
        ("The dishwasher shows E24. What do I do?", "The drain hose is kinked or blocked (page 6)", DISHWASHER),
        ("How much salt goes in the dishwasher?", "1.3 kg (page 3)", DISHWASHER),
        ("How do I turn on the dishwasher's child lock?", "Hold Timer for four seconds (page 2)", DISHWASHER),
        ("How long does the dishwasher's eco programme take?", "3 hours 45 minutes (page 4)", DISHWASHER),
        ("What does E24 mean on the washing machine?", "The door is not locked (page 5)", WASHER),
        ("How much wool can I wash at once?", "2 kg (page 3)", WASHER),
        ("The power is out and my clothes are stuck in the washer. How do I get them out?", "Open the flap, drain, pull the orange tab (page 4)", WASHER),
        ("Can I descale the coffee machine with vinegar?", "No: 125 ml of descaler (page 3)", COFFEE),
        ("What pressure should the boiler be at?", "1.2 to 1.8 bar when cold (page 2)", BOILER),
        ("The heating says F28.", "Ignition failed: check the gas tap, hold Reset for three seconds (page 4)", BOILER),
    ):  # fmt: skip
        home.ask(*question)
    home.ask("What is the weight limit of our trampoline?", "No file says", "")


def _handbook_page(home: Household, number: int) -> str:
    choice, topic = home.random.choice, _TOPICS[number % len(_TOPICS)]
    paragraphs = (
        " ".join(
            f"{choice(_SUBJECTS)} {choice(_DUTIES)} {topic} {choice(_TERMS)}."
            for _ in range(4)
        )
        for _ in range(5)
    )
    return "\n".join((f"## {number}. Rules on {topic}", *paragraphs))
