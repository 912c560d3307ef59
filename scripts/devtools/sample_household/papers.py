"""Bills with meaningless names, contracts, a scanned letter, and mail."""

from datetime import timedelta

from .formats import english, german, mail, pdf, scan
from .household import Household

# ruff: noqa: E501

LEASE = "flat/lease.pdf"
RENT_INCREASE = "flat/Scan_0042.pdf"
ELECTRICITY = "Stadtwerke Lindau"


def add(home: Household) -> None:
    """Add the papers."""
    _electricity(home)
    _internet(home)
    _contracts(home)
    _mail(home)


def _electricity(home: Household) -> None:
    bills = {}
    for month in range(1, 13):
        day, used = home.day(month, 4), home.random.randrange(210, 390)
        amount = german(used * 0.32 + 12.9)
        path = f"bills/{home.random.getrandbits(40):010x}.pdf"
        text = f"""# Stromrechnung
{ELECTRICITY}, Seestraße 8, 88131 Lindau
Fällig am:\t{day + timedelta(30):%d.%m.%Y}
Rechnungsdatum:\t{day:%d.%m.%Y}
Kundennummer:\t40718265
Sehr geehrte Frau Carter, für den letzten Monat berechnen wir Ihnen die folgenden Beträge.
Verbrauch\t{used} kWh
Arbeitspreis\t0,32 EUR je kWh
Grundpreis\t12,90 EUR
Rechnungsbetrag\t{amount} EUR
Wir buchen den Betrag von Ihrem Konto ab. Bei einer Störung erreichen Sie uns unter 08382 555 0199."""
        home.add(path, pdf(text), day)
        bills[month] = f"{amount} EUR", path
    home.ask("How much was the latest electricity bill?", *bills[12])
    home.ask(f"How much was the electricity bill dated March {home.year}?", *bills[3])
    home.ask("What is our customer number with the power company?", 40718265, "bills/*")


def _internet(home: Household) -> None:
    for month in range(1, 13):
        day, price = home.day(month, 17), 39.99 if month < 9 else 44.99
        path = f"bills/download ({month * 5 % 13}).pdf"
        text = f"""# Fibrenet Invoice
Payment due: {english(day + timedelta(14))}
Invoice date: {english(day)}
Dear Mr Carter, this is the invoice for your internet connection.
Fibre 250\tEUR {price}
Total\tEUR {price}
You can cancel with one month's notice. There is nothing that you need to do: we will collect the amount from your account."""
        home.add(path, pdf(text), day)
    home.ask("What do we pay for the internet now?", "44.99 EUR a month", path)
    home.ask("When did the internet get more expensive?", f"With the invoice of 17 September {home.year}", "bills/*", "grep_files")  # fmt: skip


def _contracts(home: Household) -> None:
    year = home.year
    signed = home.day(2, 12).replace(year=year - 3)
    lease = pdf(
        f"# Tenancy Agreement\nLindau, {english(signed)}\nBetween Margit Huber (the landlord) and Anna and Tom Carter (the tenants), for the flat at Gartenweg 5.\n## Rent\nThe rent is 1,150 euros a month, and is to be paid by the third working day.\n## Deposit\nThe tenants pay a deposit of 3,450 euros.",
        "## Notice\nThe tenants may end this agreement with three months' notice in writing.\n## Animals\nA cat may be kept. A dog needs the landlord's written consent.\n## Small repairs\nThe tenants pay for repairs of up to 100 euros each.",
    )
    home.add(LEASE, lease, signed)
    letter = f"""Margit Huber Property Management

Lindau, {english(home.day(7, 14))}

Rent increase for Gartenweg 5

Dear Mr and Mrs Carter,
from 1 October {year} the rent for your flat will rise
to 1,240 euros a month. Please change your standing order.
All other terms of the agreement stay as they are.

Kind regards
Margit Huber"""
    home.add(RENT_INCREASE, scan(letter), home.day(7, 14))
    policy = pdf(
        f"# Versicherungsschein Hausrat\nSeeland Versicherung AG\nKonstanz, den {home.day(1, 20):%d.%m.%Y}\nVersicherungsnummer: HR-5520-8817\nDie Versicherungssumme für Ihren Hausrat beträgt 65.000 EUR. Je Schaden tragen Sie eine Selbstbeteiligung von 150 EUR.",
        "## Fahrraddiebstahl\nFahrräder sind bis 1.500 EUR versichert, wenn sie mit einem eigenen Schloss gesichert waren.\n## Im Schadenfall\nMelden Sie uns den Schaden innerhalb von einer Woche.",
    )
    home.add("insurance/VS_88170.pdf", policy, home.day(1, 20))
    home.add("private/salary.md", "# Anna's salary\n\nIt is 5,870 euros a month.\n")
    home.ask("How much is our rent?", "1,240 euros since October; 1,150 is outdated", RENT_INCREASE)  # fmt: skip
    home.ask("Are we allowed a dog?", "With the landlord's written consent", LEASE)
    home.ask("How much notice do we have to give to move out?", "Three months", LEASE)
    home.ask("My bike was stolen. Are we covered?", "Up to 1,500 EUR if it was locked (page 2)", "insurance/VS_88170.pdf")  # fmt: skip


def _mail(home: Household) -> None:
    year = home.year
    trip = pdf(
        f"# Class 4b trip to Ravensburg\nThe coach leaves on 19 February {year + 1} at 7:45 from the sports hall.\nThe trip costs 38 euros. Children need a packed lunch and a raincoat."
    )
    plumber = pdf(
        f"# Rechnung 2291\nSanitär Vogel GmbH\nDatum: {home.day(5, 6):%d.%m.%Y}\nWir haben den Siphon in der Küche ersetzt und die Leitung gereinigt.\nGesamtbetrag\t186,40 EUR\nAuf die Arbeit geben wir Ihnen zwei Jahre Gewährleistung."
    )
    ferry = pdf(
        "# Booking confirmation\nYour reference is KX7Q2M.\nThe ferry sails from Rotterdam to Hull at 20:30, and you are in cabin 8142. Check-in closes 90 minutes before that."
    )
    for number, (sender, subject, day, body, attached) in enumerate((
        ("Lakeside School <office@school.example>", "Letter to parents", home.day(12, 9), "Dear parents,\nplease see the attached letter, and return the slip to us.", {"letter.pdf": trip}),
        ("Sanitär Vogel <info@vogel.example>", "Ihre Rechnung", home.day(5, 7), "Guten Tag,\nim Anhang finden Sie unsere Rechnung. Vielen Dank für den Auftrag.", {"RE2291.pdf": plumber}),
        ("North Sea Lines <tickets@ferry.example>", "Your booking", home.day(11, 2), "Thank you for booking with us. Your documents are attached.", {"eticket.pdf": ferry}),
        ("Dr Brandt <desk@dentist.example>", "Your appointment", home.day(11, 20), f"Dear Mrs Carter,\nMia's check-up at the dentist is on 12 January {year + 1} at 15:00.", {}),
        ("Dr Brandt <desk@dentist.example>", "Your appointment has moved", home.day(12, 15), f"Dear Mrs Carter,\nwe have had to move Mia's check-up to 26 January {year + 1} at 16:30.", {}),
    ), 1):  # fmt: skip
        home.add(
            f"mail/{number:04}.eml", mail(sender, subject, day, body, attached), day
        )
    for question in (
        ("When does the coach leave for the school trip?", "19 February at 7:45", "mail/0001.eml/letter.pdf"),
        ("What did the plumber charge?", "186.40 EUR", "mail/0002.eml/RE2291.pdf"),
        ("What is our ferry booking reference?", "KX7Q2M", "mail/0003.eml/eticket.pdf"),
        ("When is Mia's dentist appointment?", "26 January at 16:30; it was moved", "mail/0005.eml"),
    ):  # fmt: skip
        home.ask(*question)
