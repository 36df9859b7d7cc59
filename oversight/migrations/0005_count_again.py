from django.db import migrations


def forget_figures(apps, schema_editor):
    """They lack agents, tags and hours, which would read as zeros. A missing day is counted."""
    apps.get_model("oversight", "DailyFigures").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("oversight", "0004_due_soon")]

    operations = [migrations.RunPython(forget_figures, migrations.RunPython.noop)]
