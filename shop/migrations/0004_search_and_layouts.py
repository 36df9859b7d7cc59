import django.db.models.deletion
import django.db.models.fields.json
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('shop', '0003_orders_have_owners'),
    ]

    operations = [
        migrations.CreateModel(
            name='SheetLayout',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('header_digest', models.CharField(max_length=64)),
                ('columns', models.JSONField(default=dict, help_text="A header's field, or blank to ignore it.")),
                ('currency', models.CharField(blank=True, max_length=3)),
                ('decimal', models.CharField(blank=True, max_length=5)),
                ('dates', models.CharField(blank=True, max_length=3)),
            ],
        ),
        migrations.AddField(
            model_name='order',
            name='buyer_id',
            field=models.CharField(blank=True, max_length=120),
        ),
        migrations.AddField(
            model_name='order',
            name='customer_phone',
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddIndex(
            model_name='order',
            index=models.Index(models.Func(django.db.models.functions.text.Upper('number'), models.Value('^[^0-9]+(?=[0-9])|[^0-9A-Z]'), models.Value(''), models.Value('g'), function='regexp_replace', output_field=models.CharField()), name='order_by_number'),
        ),
        migrations.AddIndex(
            model_name='order',
            index=models.Index(django.db.models.functions.text.Right(models.Func('customer_phone', models.Value('[^0-9]'), models.Value(''), models.Value('g'), function='regexp_replace', output_field=models.CharField()), 8), name='order_by_phone'),
        ),
        migrations.AddIndex(
            model_name='order',
            index=models.Index(django.db.models.functions.text.Right(models.Func(django.db.models.fields.json.KeyTextTransform('phone', 'address'), models.Value('[^0-9]'), models.Value(''), models.Value('g'), function='regexp_replace', output_field=models.CharField()), 8), name='order_by_recipient_phone'),
        ),
        migrations.AddIndex(
            model_name='order',
            index=models.Index(django.db.models.functions.text.Upper('buyer_id'), name='order_by_buyer'),
        ),
        migrations.AddIndex(
            model_name='shipment',
            index=models.Index(models.Func(django.db.models.functions.text.Upper('tracking'), models.Value('^[^0-9]+(?=[0-9])|[^0-9A-Z]'), models.Value(''), models.Value('g'), function='regexp_replace', output_field=models.CharField()), name='shipment_by_tracking'),
        ),
        migrations.AddField(
            model_name='sheetlayout',
            name='store',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='sheet_layouts', to='shop.store'),
        ),
        migrations.AddConstraint(
            model_name='sheetlayout',
            constraint=models.UniqueConstraint(fields=('store', 'header_digest'), name='layout_once'),
        ),
    ]
