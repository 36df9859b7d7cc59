from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shop", "0002_records"), ("tickets", "0004_fill_records")]

    operations = [
        migrations.AlterField(
            "order", "customer", models.ForeignKey("shop.customer", models.PROTECT, "orders")
        ),
        migrations.AlterField(
            "order",
            "store",
            models.ForeignKey("shop.store", models.PROTECT, "orders", db_index=False),
        ),
    ]
