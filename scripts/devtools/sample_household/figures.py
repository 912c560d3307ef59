"""Bank exports, a workbook, and a log with its rotated parts."""

from calendar import month_name
from datetime import date, datetime, time, timedelta
import gzip

from .formats import german, workbook
from .household import Household

_SHOPS = {
    "REWE Markt": ("Lebensmittel", 18, 120),
    "ALDI SUED": ("Lebensmittel", 12, 80),
    "Aral Tankstelle": ("Kraftstoff", 45, 90),
    "dm Drogerie": ("Drogerie", 5, 40),
    "Pizzeria Roma": ("Restaurant", 25, 75),
}
_BUDGET = {"Groceries": 650, "Fuel": 180, "Children": 220, "Holidays": 300}
_ROUTINE = (
    "INFO [zigbee] Kitchen plug reported power {} W",
    "INFO [climate] Living room valve is at {} percent",
    "DEBUG [mqtt] Published {} messages",
    "ERROR [weather] Error fetching the forecast, attempt {}",
    "INFO [automation] Dishwasher reminder checked in {} ms",
)
_OUTAGE = "WARNING [network] Internet connection lost"
_LEAK = "WARNING [sensor] Water leak detected in the cellar"


def add(home: Household, log_lines: int) -> None:
    """Add the tables and the logs."""
    _bank(home)
    _budget(home)
    _logs(home, log_lines)


def _bank(home: Household) -> None:
    rows: list[tuple[date, str, str, float]] = []
    for month in range(1, 13):
        rent = 1150 if month < 10 else 1240
        rows.append((home.day(month, 1), "Margit Huber", "Miete", -rent))
        rows.append((home.day(month, 27), "Corvane Logistics", "Gehalt", 3412.55))
        for shop in home.random.choices(list(_SHOPS), k=30):
            purpose, least, most = _SHOPS[shop]
            cents = home.random.randrange(least * 100, most * 100)
            day = home.day(month, home.random.randint(1, 28))
            rows.append((day, shop, purpose, -cents / 100))
    rows.append((home.day(6, 9), "Radhaus Lindau", "E-Bike", -2349))
    for quarter in range(4):
        lines = [
            f"{day:%d.%m.%Y};{payee};{purpose};{german(amount)}\r\n"
            for day, payee, purpose, amount in sorted(rows)
            if (day.month - 1) // 3 == quarter
        ]
        text = (
            "Umsätze Girokonto;;;\r\n\r\n"
            f"Buchungstag;Empfänger;Verwendungszweck;Betrag (EUR)\r\n{''.join(lines)}"
        )
        home.add(f"bank/umsaetze_{home.year}_Q{quarter + 1}.csv", text.encode("cp1252"))

    def spent(payee: str, months: range) -> str:
        chosen = (row for row in rows if row[1] == payee and row[0].month in months)
        return f"{-sum(row[3] for row in chosen):.2f} EUR"

    year, visits = home.year, sum(row[1] == "Pizzeria Roma" for row in rows)
    for text, answer in {
        f"How much did we spend at Rewe in {year}?": spent("REWE Markt", range(13)),
        f"What did we spend on petrol in August {year}, by the bank's figures?": spent(
            "Aral Tankstelle", range(8, 9)
        ),
        f"What was our biggest single payment in {year}?": "2,349 EUR, for an e-bike",
        f"How often did we pay at the pizzeria in {year}?": visits,
    }.items():
        home.ask(text, answer, "bank/*.csv", "query_table")


def _budget(home: Household) -> None:
    header, months = ["Month", *_BUDGET], month_name[1:]
    actual = [
        [home.random.randrange(one // 2, one * 3 // 2) for one in _BUDGET.values()]
        for _ in months
    ]
    sheets = {
        "Plan": [header, *([month, *_BUDGET.values()] for month in months)],
        "Actual": [header, *([m, *row] for m, row in zip(months, actual, strict=True))],
    }
    home.add("budget.xlsx", workbook(sheets))
    over = sum(row[2] for row in actual) - 12 * _BUDGET["Children"]
    for text, answer in {
        "In our budget, what did groceries really come to in May?": actual[4][0],
        "Over the year, how far were we off the budget for the children?": (
            f"{abs(over)} {'over' if over > 0 else 'under'}"
        ),
    }.items():
        home.ask(text, answer, "budget.xlsx", "query_table")


def _logs(home: Household, count: int) -> None:
    start = datetime.combine(home.day(12, 1), time())
    step = timedelta(days=30) / count
    rare = dict.fromkeys(home.random.sample(range(count), 17), _OUTAGE)
    rare[leak := count // 5] = _LEAK
    lines = [
        f"{(start + at * step).isoformat(' ', 'seconds')} "
        f"{rare.get(at) or routine.format(at * 7 % 97)}\n"
        for at, routine in enumerate(home.random.choices(_ROUTINE, k=count))
    ]
    third = count // 3
    oldest = "".join(lines[:third]).encode()
    home.add("logs/home.log.2.gz", gzip.compress(oldest, 1, mtime=0))
    home.add("logs/home.log.1", "".join(lines[third : 2 * third]))
    home.add("logs/home.log", "".join(lines[2 * third :]))
    outages = [at for at, line in rare.items() if line == _OUTAGE]
    for text, answer in {
        "How often did the internet drop out in December?": len(outages),
        "When did the internet last go down?": lines[max(outages)][:19],
        "Has the leak sensor ever gone off?": f"Once, at {lines[leak][:19]}",
    }.items():
        home.ask(text, answer, "logs/home.log*", "grep_files")
