"""Exports as shops write them, and the same orders arriving twice."""

import random
from datetime import date
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from accounts.access import system_user
from core.errors import Invalid
from privacy.erasure import erase_customer
from shop.facts import order_facts
from shop.models import Contact, Customer, Order, Store
from shop.order_cells import Spelling
from shop.order_sheets import import_orders
from shop.orders import save_orders

pytestmark = pytest.mark.django_db
SHOPIFY = """\
Name,Email,Financial Status,Paid at,Fulfillment Status,Fulfilled at,Currency,Subtotal,Shipping,\
Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Billing Name,\
Shipping Name,Shipping Address1,Shipping Zip,Shipping Country,Cancelled at,Refunded Amount,\
Outstanding Balance,Id,Phone
#11,pat@customer.test,partially_refunded,,fulfilled,2027-01-05 09:00:00 -0500,USD,90.00,5.00,\
95.00,2027-01-04 10:15:00 -0500,1,Tent,80.00,T-1,Pat Lee,Pat Lee,1 Oak St,'02134,US,,10.00,0.00,51,
#11,pat@customer.test,,,,,,,,,2027-01-04 10:15:00 -0500,2,Pole,10.00,P-1,,,,,,,,,,
#12,,paid,,unfulfilled,,USD,12.00,0.00,12.00,2027-01-04 11:00:00 -0500,1,Cap,12.00,,Sam Roe,\
,,,,,0.00,0.00,52,+1 (503) 555-0142
#13,kim@customer.test,paid,,unfulfilled,,USD,30.00,0.00,30.00,2027-01-04 12:00:00 -0500,1,Mug,\
30.00,,,,,,,2027-01-04 13:00:00 -0500,0.00,0.00,53,
"""
TMALL = """\
订单编号,买家会员名,买家应付货款,总金额,买家实际支付金额,订单状态,收货人姓名,联系手机,宝贝标题,物流单号,退款金额
="4100000000000000001",tb_li**,299,299,199,交易成功,李**,'138****0000,手环,No:7881,0
="4100000000000000002",tb_li**,50,50,50,等待买家付款,李**,'138****0000,杯子,,0
="4100000000000000003",小禾,80,80,80,交易关闭,何晓,'13912345678,伞,,0
="4100000000000000004",小禾,60,60,60,买家已付款，等待卖家发货,何晓,'13912345678,帽,,20
"""


def load(text, encoding="utf-8", currency="", **options):
    sheet = {"data": text.encode(encoding), "filename": "a.csv", "spelling": Spelling(currency)}
    return import_orders(actor=system_user(), **sheet, **options)


def one_row(cells, **options):
    cells = {"Order": "A1", "Email": "pat@customer.test", "Total": "100.00"} | cells
    return load(f"{','.join(cells)}\n{','.join(cells.values())}\n", currency="USD", **options)


def facts(number="A1"):
    return order_facts(Order.objects.get(number=number, replaced=False))[0]


def test_shopify():
    report = load(SHOPIFY)
    order = facts("#11")
    assert (order.total, order.refundable, order.payment) == (9500, 8500, "paid")
    assert [(e.title, e.quantity, e.sku, e.amount) for e in order.lines] == [
        ("Tent", 1, "T-1", 7200),
        ("Pole", 2, "P-1", 1800),
    ]
    assert (order.fulfilment, order.shipments[0].shipped_on) == ("shipped", date(2027, 1, 5))
    assert (order.address["line1"], order.address["postcode"]) == ("1 Oak St", "02134")
    assert (facts("#12").fulfilment, facts("#13").fulfilment) == ("unfulfilled", "cancelled")
    assert report.notices == [
        "Columns of money that are not read: Shipping.",
        "No mail address, so found by number, phone or buyer id: #12.",
    ]


def test_woocommerce():
    load(
        "Order Number,Order Status,First Name (Billing),First Name (Shipping),Email (Billing),"
        "Order Refund Amount,Order Total Amount (- Refund),Order Total Amount,Item #,Item Name,"
        "Quantity,Item Cost\n"
        "7,Completed,Pat,Sam,pat@customer.test,-5.00,40.00,45.00,1,Lamp,1,25\n"
        "7,Completed,Pat,Sam,pat@customer.test,-5.00,40.00,45.00,2,Bulb,2,10\n",
        currency="USD",
    )
    order = facts("7")
    assert (order.total, order.refundable, order.items) == (4500, 4000, "1 × Lamp\n2 × Bulb")
    assert Customer.objects.get().name == "Pat"


def test_tmall_needs_no_option_and_masked_buyers_stay_apart():
    load(TMALL, "gb18030"), load(TMALL, "gb18030")
    orders = list(Order.objects.order_by("number"))
    assert [(e.currency, order_facts(e)[0].refundable) for e in orders] == [
        ("CNY", 19900),
        ("CNY", 0),
        ("CNY", 0),
        ("CNY", 4000),
    ]
    assert orders[0].shipments.get().tracking == "7881"
    assert orders[0].customer != orders[1].customer
    assert orders[2].customer == orders[3].customer
    assert Customer.objects.count() == 3


def test_tmalls_list_of_items_is_summed():
    load(
        "子订单编号,主订单编号,商品标题,购买数量,买家实际支付金额,订单状态,退款金额\n"
        "11,1,伞,1,30.00,交易关闭,30.00\n12,1,帽,2,30.00,交易成功,无退款申请\n"
    )
    assert (facts("1").total, facts("1").refundable, len(facts("1").lines)) == (6000, 3000, 2)


@pytest.mark.parametrize(
    ("cells", "refundable"),
    [
        ({}, 100),
        ({"Status": "Shipped"}, 100),
        ({"Status": "wc-processing"}, 100),
        *(({"Financial Status": e}, 0) for e in ("pending", "authorized", "voided", "odd", "")),
        *(({"Status": e}, 0) for e in ("on-hold", "Failed", "Cancelled", "Refunded", "Quote")),
        ({"Status": "Cancelled", "Paid date": "2027-01-01"}, 100),
        ({"Status": "Processing", "Payment Method": "Cash on delivery"}, 0),
        ({"Paid at": ""}, 0),
        ({"Financial Status": "partially_paid"}, 0),
        ({"Financial Status": "partially_paid", "Outstanding Balance": "60.00"}, 40),
        ({"Financial Status": "paid", "Outstanding Balance": "-5.00"}, 100),
        ({"Financial Status": "partially_refunded"}, 0),
        *(({e: "70.00"}, 70) for e in ("Amount Paid", "实付款(USD)", "买家实付金额", "实收金额")),
        *(({e: "30"}, 70) for e in ("Total Refunded", "Refunds", "Refund total", "已退金额")),
    ],
)
def test_only_what_was_paid_and_kept_can_be_refunded(cells, refundable):
    one_row(cells)
    assert facts().refundable == refundable * 100


def test_money_that_is_not_understood_is_settled_once():
    for header in ("Money back", "Card payment taken"):
        with pytest.raises(Invalid, match=f"“{header}” holds money"):
            one_row({header: "30.00"})
    assert not (Order.objects.exists() or Store.objects.exists())
    assert "Erstattet" in one_row({"Erstattet": "30.00"}).notices[0]

    one_row({"Money back": "30"}, columns={"Money back": "refunded_total"}, remember=True)
    one_row({"Money back": "45"})
    assert facts().refundable == 5500
    with pytest.raises(Invalid, match="no column “Mony”"):
        one_row({}, columns={"Mony": ""})


def test_a_phone_joins_only_orders_with_the_same_name():
    buyers = ["Sam Roe", "Sam Roe", "Ann Roe", "Guest", "Guest", "", ""]
    rows = [f"{at},5,{name},503-555-0142" for at, name in enumerate(buyers)]
    load("\n".join(["Order,Total,Customer name,Phone", *rows]), currency="USD")
    owners = list(Order.objects.order_by("number").values_list("customer", flat=True))
    assert owners[0] == owners[1]
    assert len(set(owners)) == 6


def test_an_order_that_gains_a_mail_address_keeps_its_refunds_and_leaves_nobody_behind():
    one_row({"Email": "", "Phone": "503 555 0142", "Customer name": "Pat", "Refunded": "30"})
    one_row({})
    one_row({"Email": ""})
    order = Order.objects.get()
    assert (order.customer_email, facts().refundable) == ("pat@customer.test", 7000)
    assert list(Contact.objects.values_list("customer", "kind")) == [(order.customer_id, "email")]


def test_the_erased_stay_erased_under_any_spelling(admin):
    one_row({"Phone": "503 555 0142", "Buyer id": "pat9"})
    erase_customer(actor=admin, email="pat@customer.test")
    for cells, store in (({}, ""), ({"Email": ""}, ""), ({"Email": "", "Order": "#A1"}, "Other")):
        assert one_row(cells | {"Phone": "503 555 0142"}, store=store).saved == 0
    assert list(Order.objects.values_list("customer_phone", "buyer_id")) == [("", "")]


@pytest.mark.parametrize("seed", range(4))
def test_however_two_shops_are_loaded_no_order_is_there_twice(seed):
    dice = random.Random(seed)
    one_row({"Order": "#1001", "Refunded": "30.00"})
    for _step in range(8):
        cells = {"Order": dice.choice(["#1001", "1001"])}
        cells["Email"] = dice.choice(["pat@customer.test", "kim@customer.test"])
        one_row(cells, store=dice.choice(["", "North", "南店"]))
        assert Order.objects.filter(customer_email=cells["Email"]).count() == 1
        assert Order.objects.filter(customer_email=cells["Email"], replaced=False).exists()
    assert order_facts(Order.objects.get(customer_email="pat@customer.test"))[0].refundable == 7000


def test_a_number_in_any_script_is_known_the_second_time():
    row = {"customer_email": "pat@customer.test", "total": "5", "currency": "USD"}
    for _time in range(2):
        save_orders(actor=system_user(), rows=[row | {"number": e} for e in ("Ａ１", "甲", "乙ß")])
    assert Order.objects.count() == 3


def test_a_replacement_is_not_the_order_that_it_replaces():
    one_row({"Order": "1001"}), one_row({"Order": "R1001", "Total": "0.00"})
    one_row({"Order": "SO-1001"})
    assert (Order.objects.count(), facts("1001").total) == (2, 10000)


def test_orders_with_no_address_are_not_doubled_by_another_store():
    load(TMALL), load(TMALL, store="天猫")
    assert Order.objects.count() == 4


def test_another_shops_numbers_are_warned_of_and_kept_apart_by_a_store():
    one_row({})
    kim = {"Email": "kim@customer.test"}
    assert "hidden: A1" in one_row(kim, preview=True).notices[0]
    one_row(kim, store="North")
    assert Order.objects.filter(replaced=False).count() == 2


def test_a_file_without_tracking_keeps_the_known_parcel():
    row = {"number": "#11", "customer_email": "pat@customer.test", "total": "95", "currency": "USD"}
    parcel = {"tracking": "1Z9", "delivered_on": date(2027, 1, 7)}
    save_orders(actor=system_user(), rows=[row | parcel])
    load(SHOPIFY)
    assert (facts("#11").shipments[0].tracking, facts("#11").fulfilment) == ("1Z9", "delivered")


def test_the_command_and_rest_preview_and_correct(tmp_path, api, integration):
    path, out = tmp_path / "a.csv", StringIO()
    path.write_text("Ref,Total (USD),Money back\nA1,100,30\n")
    with pytest.raises(CommandError, match="order_number"):
        call_command("import_orders", path, "--preview", stdout=out)
    assert "Total (USD): order_total" in out.getvalue()

    def upload(**options):
        form = {"file": SimpleUploadedFile("a.csv", path.read_bytes()), **options}
        return api(integration).post("/api/v1/uploads/orders/", form, "multipart").json()

    seen = upload(preview=True, column=["Ref=order_number"])
    assert seen["problem"]["code"] == "UNKNOWN_MONEY_COLUMN"
    assert [each["field"] for each in seen["columns"]] == ["order_number", "order_total", ""]
    both = ["Ref=order_number", "Money back=refunded_total"]
    assert upload(preview=True, column=both)["first_orders"][0]["refunded"] == "$30.00"
    assert not Order.objects.exists()
    assert upload(column=both, remember=True)["saved"] == 1
    call_command("import_orders", path, stdout=out)
    assert facts().refundable == 7000
