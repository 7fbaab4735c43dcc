"""A workbook's size and filter, as openpyxl reads them."""

import io

import pytest
from support import output, peer


def workbook(table, *flags, read_only=False):
    data = output("ingredients", "--output-format=xlsx", *flags, stdin=table)
    return peer("openpyxl").load_workbook(io.BytesIO(data), read_only=read_only)


@pytest.mark.parametrize(("own_columns", "rows"), [(1, 0), (1, 3), (30, 12)])
def test_the_size_is_stated_and_the_filter_covers_it(own_columns, rows):
    padding = ",x" * (own_columns - 1)
    table = f"item{padding}\n" + f"1 egg{padding}\n" * rows
    width = output("ingredients", "--column=item", stdin=table).splitlines()[0].count(b",") + 1
    area = f"A1:{peer('openpyxl.utils').get_column_letter(width)}{rows + 1}"
    assert workbook(table, "--column=item").active.auto_filter.ref == area
    streamed = workbook(table, "--column=item", read_only=True).active  # this trusts <dimension>
    assert streamed.calculate_dimension() == area
    assert [len(row) for row in streamed.values] == [width] * (rows + 1)


def test_no_input_gives_a_sheet_with_no_filter():
    sheet = workbook("").active
    assert (list(sheet.values), sheet.auto_filter.ref) == ([], None)
