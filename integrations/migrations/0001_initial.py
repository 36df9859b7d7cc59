"""Mailboxes, mail, connectors and subscriptions move here from `delivery`, with their rows."""

import core.ids
import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("delivery", "0001_initial"),
        ("tickets", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.RunSQL(
                    "ALTER TABLE delivery_connector RENAME TO integrations_connector",
                    "ALTER TABLE integrations_connector RENAME TO delivery_connector",
                ),
                migrations.RunSQL(
                    "ALTER TABLE delivery_mailbox RENAME TO integrations_mailbox",
                    "ALTER TABLE integrations_mailbox RENAME TO delivery_mailbox",
                ),
                migrations.RunSQL(
                    "ALTER TABLE delivery_subscription RENAME TO integrations_subscription",
                    "ALTER TABLE integrations_subscription RENAME TO delivery_subscription",
                ),
                migrations.RunSQL(
                    "ALTER TABLE delivery_mail RENAME TO integrations_mail",
                    "ALTER TABLE integrations_mail RENAME TO delivery_mail",
                ),
            ],
            state_operations=[
                migrations.CreateModel(
                    name="Connector",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                        (
                            "updated_at",
                            models.DateTimeField(default=django.utils.timezone.now, editable=False),
                        ),
                        (
                            "kind",
                            models.CharField(
                                choices=[
                                    ("stripe", "Stripe"),
                                    ("webhook", "Your own system, by webhook"),
                                ],
                                max_length=10,
                                verbose_name="kind",
                            ),
                        ),
                        (
                            "actions",
                            django.contrib.postgres.fields.ArrayField(
                                base_field=models.CharField(max_length=20),
                                blank=True,
                                size=None,
                                verbose_name="actions",
                            ),
                        ),
                        (
                            "url",
                            models.CharField(
                                blank=True,
                                help_text="Leave empty for Stripe.",
                                max_length=500,
                                verbose_name="URL",
                            ),
                        ),
                        ("secret", models.TextField(blank=True, editable=False)),
                        (
                            "watched_at",
                            models.DateTimeField(default=django.utils.timezone.now, editable=False),
                        ),
                        (
                            "problem",
                            models.CharField(
                                blank=True,
                                choices=[
                                    (
                                        "UNREACHABLE",
                                        "The server could not be reached. Check the host, the port and the firewall.",
                                    ),
                                    (
                                        "BAD_CERTIFICATE",
                                        "The server's certificate is not trusted. Check the host name, or add its authority.",
                                    ),
                                    (
                                        "NO_TLS",
                                        "No TLS connection could be made. Check the port and the security setting.",
                                    ),
                                    (
                                        "LOGIN_REFUSED",
                                        "The server refused the sign-in. Enter the secret again.",
                                    ),
                                    (
                                        "TOKEN_REFUSED",
                                        "The OAuth provider gave no access token. Renew the client secret or refresh token.",
                                    ),
                                    (
                                        "SECRET_UNREADABLE",
                                        "The stored secret cannot be opened. Restore the delivery key, or enter it again.",
                                    ),
                                    (
                                        "NO_FOLDER",
                                        "The mail folder could not be opened. Check its name.",
                                    ),
                                    ("SERVER_BUSY", "The server asked for another try later."),
                                    (
                                        "ADDRESS_REFUSED",
                                        "The mail server refused the recipient's address.",
                                    ),
                                    ("REFUSED", "The server refused the request."),
                                    (
                                        "NO_ANSWER",
                                        "The request was sent but no clear answer came back.",
                                    ),
                                    (
                                        "NOT_PERFORMED",
                                        "The provider has no record of it. It can be retried.",
                                    ),
                                    ("BOUNCED", "The reply came back undelivered."),
                                    (
                                        "REFUND_PENDING",
                                        "Stripe has the refund but has not completed it yet.",
                                    ),
                                    (
                                        "REFUND_FAILED",
                                        "Stripe reports that the refund failed or was cancelled.",
                                    ),
                                    (
                                        "WRONG_PAYMENT",
                                        "Stripe has no such payment in the order's currency. Check its payment reference.",
                                    ),
                                    (
                                        "INTERRUPTED",
                                        "The executor stopped before it could record the result.",
                                    ),
                                    (
                                        "FILE_UNREADABLE",
                                        "A file of this reply could not be read from storage.",
                                    ),
                                    (
                                        "INTERNAL_ERROR",
                                        "Signoff failed unexpectedly. The log has the details.",
                                    ),
                                ],
                                editable=False,
                                max_length=30,
                            ),
                        ),
                        (
                            "team",
                            models.ForeignKey(
                                blank=True,
                                help_text="Empty: every team that has no connector of its own.",
                                null=True,
                                on_delete=django.db.models.deletion.PROTECT,
                                to="accounts.team",
                                verbose_name="team",
                            ),
                        ),
                    ],
                    options={
                        "verbose_name": "connector",
                        "verbose_name_plural": "connectors",
                        "ordering": ["pk"],
                    },
                ),
                migrations.CreateModel(
                    name="Mailbox",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                        (
                            "updated_at",
                            models.DateTimeField(default=django.utils.timezone.now, editable=False),
                        ),
                        (
                            "address",
                            models.EmailField(max_length=254, unique=True, verbose_name="address"),
                        ),
                        (
                            "name",
                            models.CharField(
                                blank=True, max_length=120, verbose_name="sender's name"
                            ),
                        ),
                        (
                            "username",
                            models.CharField(
                                blank=True,
                                help_text="If it is not the address.",
                                max_length=254,
                                verbose_name="user name",
                            ),
                        ),
                        ("password", models.TextField(blank=True, editable=False)),
                        (
                            "imap_host",
                            models.CharField(blank=True, max_length=253, verbose_name="IMAP host"),
                        ),
                        (
                            "imap_port",
                            models.PositiveIntegerField(default=993, verbose_name="IMAP port"),
                        ),
                        (
                            "imap_security",
                            models.CharField(
                                choices=[("tls", "TLS"), ("starttls", "STARTTLS")],
                                default="tls",
                                max_length=8,
                                verbose_name="IMAP security",
                            ),
                        ),
                        (
                            "imap_folder",
                            models.CharField(
                                default="INBOX", max_length=200, verbose_name="folder"
                            ),
                        ),
                        (
                            "smtp_host",
                            models.CharField(blank=True, max_length=253, verbose_name="SMTP host"),
                        ),
                        (
                            "smtp_port",
                            models.PositiveIntegerField(default=587, verbose_name="SMTP port"),
                        ),
                        (
                            "smtp_security",
                            models.CharField(
                                choices=[
                                    ("tls", "TLS"),
                                    ("starttls", "STARTTLS"),
                                    ("none", "None: a local relay with no sign-in"),
                                ],
                                default="starttls",
                                max_length=8,
                                verbose_name="SMTP security",
                            ),
                        ),
                        (
                            "smtp_username",
                            models.CharField(
                                blank=True,
                                help_text="Only if sending has a sign-in of its own.",
                                max_length=254,
                                verbose_name="SMTP user name",
                            ),
                        ),
                        ("smtp_password", models.TextField(blank=True, editable=False)),
                        (
                            "oauth_token_url",
                            models.CharField(blank=True, max_length=500, verbose_name="token URL"),
                        ),
                        (
                            "oauth_client_id",
                            models.CharField(blank=True, max_length=254, verbose_name="client id"),
                        ),
                        (
                            "oauth_scope",
                            models.CharField(blank=True, max_length=500, verbose_name="scope"),
                        ),
                        ("oauth_client_secret", models.TextField(blank=True, editable=False)),
                        ("oauth_refresh_token", models.TextField(blank=True, editable=False)),
                        ("uid_validity", models.BigIntegerField(default=0, editable=False)),
                        ("last_uid", models.BigIntegerField(default=0, editable=False)),
                        ("polled_at", models.DateTimeField(editable=False, null=True)),
                        (
                            "next_poll_at",
                            models.DateTimeField(default=django.utils.timezone.now, editable=False),
                        ),
                        (
                            "imap_problem",
                            models.CharField(
                                blank=True,
                                choices=[
                                    (
                                        "UNREACHABLE",
                                        "The server could not be reached. Check the host, the port and the firewall.",
                                    ),
                                    (
                                        "BAD_CERTIFICATE",
                                        "The server's certificate is not trusted. Check the host name, or add its authority.",
                                    ),
                                    (
                                        "NO_TLS",
                                        "No TLS connection could be made. Check the port and the security setting.",
                                    ),
                                    (
                                        "LOGIN_REFUSED",
                                        "The server refused the sign-in. Enter the secret again.",
                                    ),
                                    (
                                        "TOKEN_REFUSED",
                                        "The OAuth provider gave no access token. Renew the client secret or refresh token.",
                                    ),
                                    (
                                        "SECRET_UNREADABLE",
                                        "The stored secret cannot be opened. Restore the delivery key, or enter it again.",
                                    ),
                                    (
                                        "NO_FOLDER",
                                        "The mail folder could not be opened. Check its name.",
                                    ),
                                    ("SERVER_BUSY", "The server asked for another try later."),
                                    (
                                        "ADDRESS_REFUSED",
                                        "The mail server refused the recipient's address.",
                                    ),
                                    ("REFUSED", "The server refused the request."),
                                    (
                                        "NO_ANSWER",
                                        "The request was sent but no clear answer came back.",
                                    ),
                                    (
                                        "NOT_PERFORMED",
                                        "The provider has no record of it. It can be retried.",
                                    ),
                                    ("BOUNCED", "The reply came back undelivered."),
                                    (
                                        "REFUND_PENDING",
                                        "Stripe has the refund but has not completed it yet.",
                                    ),
                                    (
                                        "REFUND_FAILED",
                                        "Stripe reports that the refund failed or was cancelled.",
                                    ),
                                    (
                                        "WRONG_PAYMENT",
                                        "Stripe has no such payment in the order's currency. Check its payment reference.",
                                    ),
                                    (
                                        "INTERRUPTED",
                                        "The executor stopped before it could record the result.",
                                    ),
                                    (
                                        "FILE_UNREADABLE",
                                        "A file of this reply could not be read from storage.",
                                    ),
                                    (
                                        "INTERNAL_ERROR",
                                        "Signoff failed unexpectedly. The log has the details.",
                                    ),
                                ],
                                editable=False,
                                max_length=30,
                            ),
                        ),
                        (
                            "smtp_problem",
                            models.CharField(
                                blank=True,
                                choices=[
                                    (
                                        "UNREACHABLE",
                                        "The server could not be reached. Check the host, the port and the firewall.",
                                    ),
                                    (
                                        "BAD_CERTIFICATE",
                                        "The server's certificate is not trusted. Check the host name, or add its authority.",
                                    ),
                                    (
                                        "NO_TLS",
                                        "No TLS connection could be made. Check the port and the security setting.",
                                    ),
                                    (
                                        "LOGIN_REFUSED",
                                        "The server refused the sign-in. Enter the secret again.",
                                    ),
                                    (
                                        "TOKEN_REFUSED",
                                        "The OAuth provider gave no access token. Renew the client secret or refresh token.",
                                    ),
                                    (
                                        "SECRET_UNREADABLE",
                                        "The stored secret cannot be opened. Restore the delivery key, or enter it again.",
                                    ),
                                    (
                                        "NO_FOLDER",
                                        "The mail folder could not be opened. Check its name.",
                                    ),
                                    ("SERVER_BUSY", "The server asked for another try later."),
                                    (
                                        "ADDRESS_REFUSED",
                                        "The mail server refused the recipient's address.",
                                    ),
                                    ("REFUSED", "The server refused the request."),
                                    (
                                        "NO_ANSWER",
                                        "The request was sent but no clear answer came back.",
                                    ),
                                    (
                                        "NOT_PERFORMED",
                                        "The provider has no record of it. It can be retried.",
                                    ),
                                    ("BOUNCED", "The reply came back undelivered."),
                                    (
                                        "REFUND_PENDING",
                                        "Stripe has the refund but has not completed it yet.",
                                    ),
                                    (
                                        "REFUND_FAILED",
                                        "Stripe reports that the refund failed or was cancelled.",
                                    ),
                                    (
                                        "WRONG_PAYMENT",
                                        "Stripe has no such payment in the order's currency. Check its payment reference.",
                                    ),
                                    (
                                        "INTERRUPTED",
                                        "The executor stopped before it could record the result.",
                                    ),
                                    (
                                        "FILE_UNREADABLE",
                                        "A file of this reply could not be read from storage.",
                                    ),
                                    (
                                        "INTERNAL_ERROR",
                                        "Signoff failed unexpectedly. The log has the details.",
                                    ),
                                ],
                                editable=False,
                                max_length=30,
                            ),
                        ),
                        (
                            "team",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.PROTECT,
                                to="accounts.team",
                                verbose_name="team",
                            ),
                        ),
                    ],
                    options={
                        "verbose_name": "mailbox",
                        "verbose_name_plural": "mailboxes",
                        "ordering": ["pk"],
                    },
                ),
                migrations.CreateModel(
                    name="Subscription",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                        (
                            "updated_at",
                            models.DateTimeField(default=django.utils.timezone.now, editable=False),
                        ),
                        ("url", models.CharField(max_length=500, verbose_name="URL")),
                        (
                            "events",
                            django.contrib.postgres.fields.ArrayField(
                                base_field=models.CharField(max_length=60),
                                blank=True,
                                default=list,
                                help_text="Names such as ticket.completed or action.*, with commas. Empty: all.",
                                size=None,
                                verbose_name="events",
                            ),
                        ),
                        ("secret", models.TextField(blank=True, editable=False)),
                        ("seal_number", models.BigIntegerField(default=0, editable=False)),
                        ("last_event_id", models.UUIDField(editable=False, null=True)),
                        ("failures", models.PositiveIntegerField(default=0, editable=False)),
                        (
                            "due_at",
                            models.DateTimeField(default=django.utils.timezone.now, editable=False),
                        ),
                        (
                            "problem",
                            models.CharField(
                                blank=True,
                                choices=[
                                    (
                                        "UNREACHABLE",
                                        "The server could not be reached. Check the host, the port and the firewall.",
                                    ),
                                    (
                                        "BAD_CERTIFICATE",
                                        "The server's certificate is not trusted. Check the host name, or add its authority.",
                                    ),
                                    (
                                        "NO_TLS",
                                        "No TLS connection could be made. Check the port and the security setting.",
                                    ),
                                    (
                                        "LOGIN_REFUSED",
                                        "The server refused the sign-in. Enter the secret again.",
                                    ),
                                    (
                                        "TOKEN_REFUSED",
                                        "The OAuth provider gave no access token. Renew the client secret or refresh token.",
                                    ),
                                    (
                                        "SECRET_UNREADABLE",
                                        "The stored secret cannot be opened. Restore the delivery key, or enter it again.",
                                    ),
                                    (
                                        "NO_FOLDER",
                                        "The mail folder could not be opened. Check its name.",
                                    ),
                                    ("SERVER_BUSY", "The server asked for another try later."),
                                    (
                                        "ADDRESS_REFUSED",
                                        "The mail server refused the recipient's address.",
                                    ),
                                    ("REFUSED", "The server refused the request."),
                                    (
                                        "NO_ANSWER",
                                        "The request was sent but no clear answer came back.",
                                    ),
                                    (
                                        "NOT_PERFORMED",
                                        "The provider has no record of it. It can be retried.",
                                    ),
                                    ("BOUNCED", "The reply came back undelivered."),
                                    (
                                        "REFUND_PENDING",
                                        "Stripe has the refund but has not completed it yet.",
                                    ),
                                    (
                                        "REFUND_FAILED",
                                        "Stripe reports that the refund failed or was cancelled.",
                                    ),
                                    (
                                        "WRONG_PAYMENT",
                                        "Stripe has no such payment in the order's currency. Check its payment reference.",
                                    ),
                                    (
                                        "INTERRUPTED",
                                        "The executor stopped before it could record the result.",
                                    ),
                                    (
                                        "FILE_UNREADABLE",
                                        "A file of this reply could not be read from storage.",
                                    ),
                                    (
                                        "INTERNAL_ERROR",
                                        "Signoff failed unexpectedly. The log has the details.",
                                    ),
                                ],
                                editable=False,
                                max_length=30,
                            ),
                        ),
                        (
                            "team",
                            models.ForeignKey(
                                blank=True,
                                help_text="Empty: every team.",
                                null=True,
                                on_delete=django.db.models.deletion.PROTECT,
                                to="accounts.team",
                                verbose_name="team",
                            ),
                        ),
                    ],
                    options={
                        "verbose_name": "event subscription",
                        "verbose_name_plural": "event subscriptions",
                        "ordering": ["pk"],
                    },
                ),
                migrations.CreateModel(
                    name="Mail",
                    fields=[
                        (
                            "id",
                            models.UUIDField(
                                default=core.ids.new_id, primary_key=True, serialize=False
                            ),
                        ),
                        (
                            "status",
                            models.CharField(
                                choices=[
                                    ("FILED", "Filed"),
                                    ("SET_ASIDE", "Set aside"),
                                    ("REFETCH", "To be fetched again"),
                                    ("DISMISSED", "Dismissed"),
                                ],
                                max_length=10,
                            ),
                        ),
                        (
                            "reason",
                            models.CharField(
                                blank=True,
                                choices=[
                                    ("NO_SENDER", "It names no address that a reply could go to."),
                                    ("TOO_COMPLEX", "It has too many parts, lines or headers."),
                                    (
                                        "TOO_LARGE",
                                        "It is over the size limit, and is still on the mail server.",
                                    ),
                                    ("NOT_FETCHED", "The mail server would not hand it over."),
                                    ("NOT_FILED", "Filing it failed. The log has the details."),
                                ],
                                max_length=12,
                            ),
                        ),
                        ("fingerprint", models.CharField(max_length=64)),
                        ("raw", models.BinaryField()),
                        ("size", models.BigIntegerField()),
                        ("imap_uid", models.BigIntegerField(null=True)),
                        ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("customer_email", models.CharField(blank=True, max_length=254)),
                        ("subject", models.TextField(blank=True)),
                        ("header_id", models.CharField(blank=True, max_length=250)),
                        (
                            "references",
                            django.contrib.postgres.fields.ArrayField(
                                base_field=models.TextField(), default=list, size=None
                            ),
                        ),
                        (
                            "automatic",
                            models.CharField(
                                blank=True,
                                choices=[
                                    ("auto_reply", "Automatic reply"),
                                    ("bounce", "Bounce"),
                                    ("report", "Delivery or read report"),
                                    ("bulk", "Bulk mail"),
                                    ("loop", "Our own mail"),
                                ],
                                max_length=12,
                            ),
                        ),
                        (
                            "message",
                            models.OneToOneField(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="mail",
                                to="tickets.message",
                            ),
                        ),
                        (
                            "ticket",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="mails",
                                to="tickets.ticket",
                            ),
                        ),
                        (
                            "mailbox",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="mails",
                                to="integrations.mailbox",
                            ),
                        ),
                    ],
                    options={
                        "indexes": [
                            models.Index(
                                fields=["customer_email", "header_id"], name="mail_by_thread"
                            ),
                            models.Index(
                                condition=models.Q(("status", "FILED"), _negated=True),
                                fields=["mailbox", "id"],
                                name="mail_set_aside",
                            ),
                            models.Index(
                                condition=models.Q(("automatic", ""), _negated=True),
                                fields=["id"],
                                name="mail_automatic",
                            ),
                        ],
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("mailbox", "fingerprint"), name="mail_arrives_once"
                            )
                        ],
                    },
                ),
            ],
        )
    ]
