"""Mailboxes, mail, connectors and subscriptions have moved to `integrations`."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("delivery", "0001_initial"), ("integrations", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveField(
                    model_name="mail",
                    name="mailbox",
                ),
                migrations.RemoveField(
                    model_name="mail",
                    name="message",
                ),
                migrations.RemoveField(
                    model_name="mail",
                    name="ticket",
                ),
                migrations.RemoveField(
                    model_name="mailbox",
                    name="team",
                ),
                migrations.RemoveField(
                    model_name="subscription",
                    name="team",
                ),
                migrations.DeleteModel(
                    name="Connector",
                ),
                migrations.DeleteModel(
                    name="Mail",
                ),
                migrations.DeleteModel(
                    name="Mailbox",
                ),
                migrations.DeleteModel(
                    name="Subscription",
                ),
            ]
        )
    ]
