from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("assistant", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="turn",
            name="composer_differs",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It held work that the stored draft lacks.",
            ),
        ),
    ]
