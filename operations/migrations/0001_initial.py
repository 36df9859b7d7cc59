from django.db import migrations, models

from operations.schema import install_queues


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("role", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.RunPython(lambda apps, editor: install_queues(), migrations.RunPython.noop),
    ]
