from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from accounts.access import system_user
from core.errors import Invalid
from shop.coupon_sheets import import_coupons
from shop.models import Coupon, Order
from shop.order_cells import Spelling
from shop.order_sheets import import_orders
from tests.files.samples import xlsx

pytestmark = pytest.mark.django_db
HEADER = "Order No.;Email;Total;Currency;Order date\n"


def load(data, importer=import_orders, **spelling):
    name, data = ("a.csv", data.encode()) if isinstance(data, str) else ("a.xlsx", data)
    return importer(actor=system_user(), data=data, filename=name, spelling=Spelling(**spelling))


def orders(*fields):
    return list(Order.objects.order_by("number").values_list(*fields))


def test_a_chinese_export():
    load(
        "三月订单\n\n订单号,买家邮箱,实付金额（元）,商品名称,下单时间\n"
        '="0012",Li@shop.test,"1,299.00",耳机,2026年3月1日 10:00\n'
        '="0012",,,充电器,\n合计,,1299,,\n',
        currency="cny",
    )
    assert orders("number", "customer_email", "total", "currency", "items", "placed_on") == [
        ("0012", "li@shop.test", 129900, "CNY", "耳机\n充电器", date(2026, 3, 1))
    ]


def test_the_clear_rows_settle_the_others():
    load(f"{HEADER}A1;a@shop.test;1.234 €;;01/02/2026\nA2;a@shop.test;9,90;eur;13/02/2026\n")
    assert orders("total", "currency", "placed_on") == [
        (123400, "EUR", date(2026, 2, 1)),
        (990, "EUR", date(2026, 2, 13)),
    ]


def test_a_workbooks_numbers_and_dates_are_never_ambiguous():
    header = HEADER.strip().split(";")
    load(xlsx(header, [1001, "a@shop.test", 1.234, "KWD", date(2026, 2, 1)]), decimal="comma")
    assert orders("number", "total", "placed_on") == [("1001", 1234, date(2026, 2, 1))]
    with pytest.raises(Invalid, match="rounded"):
        load(xlsx(header, [123456789012345678, "a@shop.test", 1, "USD"]))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("A2;a@shop.test;1,234;USD;", "could be 1234 or 1.234"),
        ("A2;a@shop.test;5;USD;01/02/2026", "could be 2026-02-01 or 2026-01-02"),
        ("A2;a@shop.test;$5;;", "currency is missing, unclear"),
        ("A2;a@shop.test;€5;USD;", "stated in two ways"),
        ("A2;a@shop.test;5万;CNY;", "not a currency"),
        ("A2;a@shop.test;;USD;", "“Total” is empty"),
        ("A2;nobody;5;USD;", "not a mail address"),
        ("1.23457E+17;a@shop.test;5;USD;", "rounded"),
        ("a1;a@shop.test;6;USD;", "Row 2 lists the same order with another “Total”"),
    ],
)
def test_an_unclear_row_stops_the_file_and_says_why(row, reason):
    with pytest.raises(Invalid, match=f"Row 3: .*{reason}"):
        load(f"{HEADER}A1;a@shop.test;5;USD;\n{row}\n")
    assert not Order.objects.exists()


def test_cents_are_not_taken_for_dollars():
    with pytest.raises(Invalid, match="whole units"):
        load("number,email,Total (cents)\nA1,a@shop.test,4900\n", currency="USD")


def test_coupons():
    header = ["Code", "Percent off", "Amount (USD)", "Expires", "Active"]
    rows = [["a", 0.15], ["b", "8.5折", None, "1 Mar 2030"], ["c", None, 5, None, False]]
    load(xlsx(header, *rows), import_coupons)
    fields = "code", "percent_off", "amount", "currency", "expires_on", "active"
    assert list(Coupon.objects.order_by("code").values_list(*fields)) == [
        ("A", 15, None, "", None, True),
        ("B", 15, None, "", date(2030, 3, 1), True),
        ("C", None, 500, "USD", None, False),
    ]
    with pytest.raises(Invalid, match="percentage"):
        load(xlsx(header, ["d", 1]), import_coupons)


def test_the_command_takes_options_for_what_a_file_leaves_open(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text(f"{HEADER}A1;a@shop.test;$1,234;;1/2/26\n")
    with pytest.raises(CommandError, match="option decimal"):
        call_command("import_orders", path)
    call_command("import_orders", path, "--decimal=point", "--dates=mdy", "--currency=CAD")
    assert orders("total", "currency", "placed_on") == [(123400, "CAD", date(2026, 1, 2))]


def test_upload(api, integration, agent):
    def upload(user, **options):
        file = SimpleUploadedFile("a.csv", f"{HEADER}A1;a@shop.test;5;;\n".encode())
        return api(user).post("/api/v1/uploads/orders/", {"file": file, **options}, "multipart")

    assert upload(agent, currency="USD").status_code == 403
    assert upload(integration).json()["code"] == "UNKNOWN_CURRENCY"
    assert upload(integration, currency="USD").json() == {"saved": 1}
