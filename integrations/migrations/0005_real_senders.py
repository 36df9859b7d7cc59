"""The first release kept only whom a mail named. Its stored original says who really sent it."""

from itertools import islice

from django.db import migrations
from django.db.models import BinaryField, Exists, F, Func, OuterRef

from mail.mime import Unreadable
from mail.parsing import MAX_HEAD_BYTES, headers_of, recipients, sent_at
from mail.senders import origin_of, senders_of

MESSAGES = """
UPDATE tickets_message
SET sender_email = %s, sender_name = coalesce(%s, sender_name), trust = %s, "to" = %s, cc = %s,
    sent_at = coalesce(%s, sent_at)
WHERE id = %s
"""


def read_senders(apps, editor):
    Mail, Ticket = apps.get_model("integrations", "Mail"), apps.get_model("tickets", "Ticket")
    Message = apps.get_model("tickets", "Message")
    filed = Mail.objects.filter(message__isnull=False).exclude(size=0)
    rows = filed.annotate(
        head=Func("raw", 1, MAX_HEAD_BYTES, function="substr", output_field=BinaryField()),
        address=F("mailbox__address"),
    ).values_list("pk", "message_id", "ticket_id", "customer_email", "address", "head", named=True)
    rows = rows.iterator(chunk_size=200)
    while batch := list(islice(rows, 200)):
        messages = []
        for mail in batch:
            try:
                root = headers_of(bytes(mail.head))
                found = senders_of(root, root.label, mail.address, mail.customer_email)
            except Unreadable:
                continue
            is_other = found.sender.email != mail.customer_email or found.poster
            trust = "other_sender" if is_other else "unchecked"
            name = found.sender.name[:120] if is_other else None
            to, cc = (list(recipients(root.header(each))) for each in ("to", "cc"))
            at = sent_at(root.header("date"))
            messages.append((found.sender.email, name, trust, to, cc, at, mail.message_id))
            # Whoever wrote into another's ticket gains no right to follow that up.
            if is_other and not _follows_another(Message, mail):
                origin = origin_of(trust, found.sender, found.poster)
                Mail.objects.filter(pk=mail.pk).update(origin=origin)
        with editor.connection.cursor() as cursor:
            cursor.executemany(MESSAGES, messages)
    doubtful = Message.objects.filter(ticket=OuterRef("pk"), trust="other_sender", automatic=False)
    Ticket.objects.filter(Exists(doubtful)).update(unverified=True)
    # What was folded is not known without reading each mail again, so all offer their whole text.
    filed.update(folded=True)


def _follows_another(Message, mail):
    return Message.objects.filter(ticket=mail.ticket_id, pk__lt=mail.message_id).exists()


class Migration(migrations.Migration):
    dependencies = [("integrations", "0004_mail_records"), ("tickets", "0004_fill_records")]

    operations = [migrations.RunPython(read_senders, migrations.RunPython.noop)]
