from datetime import timedelta

from django.db import migrations
from django.db.models import F, Func, OuterRef, Subquery, TextField, Value
from django.db.models.functions import Coalesce, Left, Trim

TARGET_HOURS = {"urgent": 1, "high": 4, "normal": 8, "low": 24}


def fill(apps, schema_editor):
    tickets = apps.get_model("tickets", "Ticket").objects
    written = apps.get_model("tickets", "Message").objects.filter(
        ticket=OuterRef("pk"), author="customer"
    )
    spaced = Func(
        Left("body", 1400), Value(r"\s+"), Value(" "), Value("g"), function="regexp_replace", output_field=TextField()
    )
    newest = written.order_by("automatic", "-created_at").values(words=Left(Trim(spaced), 140))
    tickets.filter(erased_at=None).update(preview=Coalesce(Subquery(newest[:1]), Value("")))
    tickets.exclude(waiting_on="us").update(asked_at=None)
    ours = tickets.filter(waiting_on="us")
    ours.update(asked_at=F("waiting_since"))
    for priority, hours in TARGET_HOURS.items():
        due = ours.filter(priority=priority).exclude(status="COMPLETED")
        due.update(due_at=F("waiting_since") + timedelta(hours=hours))


class Migration(migrations.Migration):
    dependencies = [("tickets", "0010_waiting")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
