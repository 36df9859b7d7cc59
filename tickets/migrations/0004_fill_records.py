"""Fills the records that the first release kept as addresses, texts and one clock."""

from itertools import islice

from django.db import migrations
from django.db.models import BooleanField, ExpressionWrapper, Q

from shop import wording

# The first release took its decimals from Babel 2.19, which gives all of these none.
SCALES = {"IQD": 1000} | dict.fromkeys(
    "ADP AFN ALL BYR COP ESP HUF IDR IRR ITL KPW LAK LBP LUF MGA MGF MMK MRO SLL SOS STD SYP "
    "TMM TRL YER ZMK ZWD".split(),
    100,
)
AMOUNTS = {
    "shop_order": ["total", "refunded_elsewhere"],
    "shop_coupon": ["amount"],
    "tickets_action": ["amount"],
}

CUSTOMERS = """
CREATE TEMPORARY TABLE owner ON COMMIT DROP AS
SELECT gen_random_uuid() AS id, email, max(name) AS name, min(at) AS at FROM (
    SELECT customer_email AS email, customer_name AS name, created_at AS at
    FROM tickets_ticket WHERE erased_at IS NULL
    UNION ALL SELECT customer_email, '', now() FROM shop_order
    UNION ALL SELECT customer_email, '', now() FROM shop_coupon
) AS seen WHERE email <> '' GROUP BY email;
ANALYZE owner;
INSERT INTO shop_customer (id, name, created_at) SELECT id, name, at FROM owner;
INSERT INTO shop_contact (id, customer_id, kind, value)
SELECT gen_random_uuid(), id, 'email', email FROM owner;
UPDATE shop_coupon SET customer_id = owner.id FROM owner WHERE email = customer_email;

INSERT INTO shop_store (slug, name) SELECT 'default', 'Shop' WHERE EXISTS (SELECT FROM shop_order);
UPDATE shop_order SET store_id = (SELECT id FROM shop_store), customer_id = owner.id
FROM owner WHERE email = customer_email;
-- Only erasure left an order without an address.
WITH erased AS (
    UPDATE shop_order SET store_id = (SELECT id FROM shop_store), customer_id = gen_random_uuid()
    WHERE customer_email = '' RETURNING customer_id
)
INSERT INTO shop_customer (id, name, created_at, erased_at)
SELECT customer_id, '', now(), now() FROM erased;

UPDATE tickets_ticket AS ticket
SET customer_id = owner.id,
    completed_at = CASE ticket.status WHEN 'COMPLETED' THEN ticket.waiting_since END
FROM tickets_ticket AS same LEFT JOIN owner ON email = same.customer_email
WHERE same.id = ticket.id;
"""

TICKETS = """
-- After Keep open, the one clock ran from our reply, also once the customer had answered.
UPDATE tickets_ticket AS ticket
SET waiting_on = CASE WHEN answer.at IS NULL THEN 'customer' ELSE 'us' END,
    waiting_since = coalesce(answer.at, ticket.waiting_since)
FROM tickets_ticket AS same, LATERAL (
    SELECT min(created_at) AS at FROM tickets_message
    WHERE ticket_id = same.id AND author = 'customer' AND NOT automatic
      AND created_at >= same.waiting_since
) AS answer
WHERE same.id = ticket.id AND ticket.status IN ('OPEN', 'IN_PROGRESS', 'WAIT_CONFIRM') AND EXISTS (
    SELECT FROM tickets_message
    WHERE ticket_id = same.id AND author = 'agent' AND created_at >= same.waiting_since
);

UPDATE tickets_message AS message
SET sent_at = message.created_at,
    sender_email = CASE WHEN erased_at IS NOT NULL THEN ''
                        WHEN author = 'customer' THEN customer_email ELSE mailbox END,
    sender_name = CASE author WHEN 'customer' THEN customer_name ELSE '' END
FROM tickets_ticket AS ticket WHERE ticket.id = ticket_id;

UPDATE tickets_action AS action
SET coupon = coalesce(payload ->> 'coupon', ''),
    customer_id = coalesce(
        ticket.customer_id, (SELECT customer_id FROM shop_order WHERE id = action.order_id)
    )
FROM tickets_ticket AS ticket WHERE ticket.id = ticket_id;
"""

PARTS = """
INSERT INTO shop_refund (
    id, order_id, source, state, amount, is_credit, action_id, reference, created_at, sent_at
)
SELECT id, order_id, CASE connector WHEN 'elsewhere' THEN 'recorded' ELSE 'signoff' END,
       CASE status WHEN 'SUCCEEDED' THEN 'paid' WHEN 'PENDING' THEN 'reserved' ELSE 'sent' END,
       amount, kind <> 'refund', id, reference, created_at,
       CASE WHEN status <> 'PENDING' THEN created_at END
FROM tickets_action
WHERE order_id IS NOT NULL AND amount > 0 AND coupon = '' AND status NOT IN ('FAILED', 'CANCELLED');

INSERT INTO shop_shipment (order_id, tracking, carrier, url, delivered_on)
SELECT id, tracking, '', '', delivered_on FROM shop_order WHERE tracking <> '' ORDER BY id;
"""


def rescale_amounts(apps, editor):
    for table, columns in AMOUNTS.items():
        for scale in set(SCALES.values()):
            changes = ", ".join(f"{column} = {column} * {scale}" for column in columns)
            currencies = [code for code in SCALES if SCALES[code] == scale]
            editor.execute(f"UPDATE {table} SET {changes} WHERE currency = ANY(%s)", [currencies])


def read_wording(apps, editor):
    Order, OrderLine = apps.get_model("shop", "Order"), apps.get_model("shop", "OrderLine")
    facts = {
        "delivered": ExpressionWrapper(Q(delivered_on__isnull=False), BooleanField()),
        "tracked": ExpressionWrapper(~Q(tracking=""), BooleanField()),
    }
    orders = Order.objects.annotate(**facts)
    for kind in orders.values("status", *facts).distinct():
        orders.filter(**kind).update(
            payment=wording.payment_in(kind["status"]), fulfilment=wording.fulfilment_in(**kind)
        )
    lines = (
        OrderLine(order_id=pk, title=title, quantity=quantity)
        for pk, items in Order.objects.exclude(items="").values_list("pk", "items").iterator()
        for title, quantity in wording.lines_in(items)
    )
    while batch := list(islice(lines, 5000)):
        OrderLine.objects.bulk_create(batch)


class Migration(migrations.Migration):
    dependencies = [("tickets", "0003_records")]

    operations = [
        migrations.RunPython(rescale_amounts),
        migrations.RunSQL([CUSTOMERS, TICKETS, PARTS]),
        migrations.RunPython(read_wording),
    ]
