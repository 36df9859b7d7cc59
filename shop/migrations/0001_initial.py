"""Orders and coupons move here from `tickets`, with their rows."""

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("tickets", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.RunSQL(
                    "ALTER TABLE tickets_order RENAME TO shop_order",
                    "ALTER TABLE shop_order RENAME TO tickets_order",
                ),
                migrations.RunSQL(
                    "ALTER TABLE tickets_coupon RENAME TO shop_coupon",
                    "ALTER TABLE shop_coupon RENAME TO tickets_coupon",
                ),
            ],
            state_operations=[
                migrations.CreateModel(
                    name="Coupon",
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
                        ("code", models.CharField(max_length=64, unique=True)),
                        ("description", models.CharField(blank=True, max_length=300)),
                        (
                            "customer_email",
                            models.EmailField(
                                blank=True,
                                db_index=True,
                                help_text="Blank for anyone.",
                                max_length=254,
                            ),
                        ),
                        ("percent_off", models.PositiveSmallIntegerField(null=True)),
                        ("amount", models.BigIntegerField(help_text="In minor units.", null=True)),
                        ("currency", models.CharField(blank=True, max_length=3)),
                        ("expires_on", models.DateField(null=True)),
                        ("active", models.BooleanField(default=True)),
                    ],
                ),
                migrations.CreateModel(
                    name="Order",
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
                        ("number", models.CharField(max_length=64, unique=True)),
                        ("customer_email", models.EmailField(db_index=True, max_length=254)),
                        ("status", models.CharField(blank=True, max_length=40)),
                        ("currency", models.CharField(max_length=3)),
                        (
                            "total",
                            models.BigIntegerField(help_text="What was paid, in minor units."),
                        ),
                        (
                            "refunded_elsewhere",
                            models.BigIntegerField(default=0, help_text="Outside Signoff."),
                        ),
                        ("items", models.TextField(blank=True)),
                        ("product", models.CharField(blank=True, max_length=80)),
                        ("region", models.CharField(blank=True, max_length=80)),
                        ("tracking", models.CharField(blank=True, max_length=200)),
                        ("payment_reference", models.CharField(blank=True, max_length=200)),
                        ("placed_on", models.DateField(null=True)),
                        ("delivered_on", models.DateField(null=True)),
                    ],
                ),
            ],
        )
    ]
