"""Totals and balances are not counted twice, and records that resemble them stay."""

import pytest

from tests.documents.workbooks import grid, xlsx

DATED = "Date,Payee,Amount\n2026-01-05,Bakery,10\n2026-01-17,Garage,5\n"
LIST = "Item,Amount\nRent,900\nPower,100\nGas,50\n"
SUM = "SELECT sum(Amount) FROM t"


@pytest.mark.parametrize(
    ("content", "total"),
    [
        (LIST + "Jahressumme,1050\n", 1050),
        (LIST + "Everything,1050\nPrinted today,\n", 1050),
        (LIST + "Sum,1050\nAverage,350\nMin,50\nMax,900\n", 1050),
        (
            LIST
            + "Subtotal,1050\nFuel,7\nTax,3\nSubtotal,10\nTotal costs,1060\nTip,1\n",
            1061,
        ),
        ("Year,Amount\n2024,10\n2025,20\nTotal,30\n", 30),
        ("Year,Amount\n2024,10\n2025,20\n,30\n", 30),
        (
            "Row Labels,Amount\nFood,30\nAldi,10\nLidl,20\nCar,7\nShell,7\nGrand Total,37\n",
            37,
        ),
        (DATED.replace("\n", "\n2026-01-01,Opening balance,800\n", 1), 15),
        (DATED + "2026-01-17,SALDO DO DIA,815\n2026-01-18,Vet,1\n", 16),
        (DATED + "2026-01-18,Vet,0.4\n,Total spent,15\n", 15.4),
        (DATED + "Number of payments,,2\n", 15),
        (DATED + "Records:,,2\n", 15),
        (DATED + ",Übertrag,800\n2026-01-18,Vet,1\n", 16),
        (DATED + "2026-01-18,Vet,-4\n,Money in,15\n,Money out,4\n", 11),
        (DATED + ",,15\n2026-02-01,Vet,3\n,,3\n", 18),
        (LIST + "Total expenses,1000\n", 1050),
        ("Month,Amount\nJan,9\nFeb,20\nMar,5\nQ1,34\nApr,5\nMay,6\nQ2,11\nJul,1\n", 46),
    ],
)
async def test_left_out(query, content, total):
    result = await query(content, SUM)
    assert result["rows"] == [[total]]
    assert "Left out as totals" in result["note"]


@pytest.mark.parametrize(
    ("content", "total"),
    [
        (DATED + "2026-01-18,New Balance store,15\n2026-01-19,Vet,1\n", 31),
        (DATED + ",Vet,15\n2026-01-19,Vet,1\n", 31),
        (DATED + "Pending,Total Energies,15.5\n", 30.5),
        ("Date,Item,Qty,Amount\n2026-01-01,a,1,10\n,b,1,11\n,c,2,25\n", 46),
        ("Shop,Amount\nAldi,10\nLidl,20\nTotal,55\nShell,60\n", 145),
        ("Item,Amount\nTotal food,10\nTotal car,20\nTotal fun,30\n", 60),
        (DATED + "2026-01-18,Übertrag,-500\n2026-01-19,Übertrag Konto 12,1\n", -484),
        (DATED + "2026-01-18,Previous balance payment,-500\n", -485),
        ("Child,Amount\nAnn,10\nBob,10\nCid,10\nDan,30\n", 60),
        ("Child,Amount\nAnn,10\nBob,5\nCid,5\nDan,10\nEve,10\n", 40),
        ("Name,Amount\nAnn,3\nBob,4\nMax,7\n", 14),
        ("Month,Amount\nJan,0\nFeb,0\nMar,5\nApr,5\n", 10),
    ],
)
async def test_counted(query, content, total):
    assert (await query(content, SUM))["rows"] == [[total]]


async def test_total_of_one_list_spares_the_list_beside_it(query):
    book = xlsx(
        grid(
            ["Source", "Income", None, "Item", "Cost"],
            ["Salary", 2000, None, "Food", 1],
            ["Lodger", 500, None, "Car", 2],
            ["Total", 2500, None, "Gas", 30],
            [None, None, None, "Total", 33],
        )
    )
    result = await query(book, "SELECT sum(Income), sum(Cost) FROM t", "budget.xlsx")
    assert result["rows"] == [[2500, 33]]
