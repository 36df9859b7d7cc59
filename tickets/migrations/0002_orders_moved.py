"""Orders and coupons have moved to `shop`."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shop", "0001_initial"), ("tickets", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel(
                    name="Coupon",
                ),
                migrations.AlterField(
                    model_name="action",
                    name="order",
                    field=models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="actions",
                        to="shop.order",
                    ),
                ),
                migrations.AlterField(
                    model_name="ticket",
                    name="order",
                    field=models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="shop.order",
                    ),
                ),
                migrations.DeleteModel(
                    name="Order",
                ),
            ]
        )
    ]
