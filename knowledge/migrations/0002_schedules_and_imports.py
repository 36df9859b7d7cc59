import django.db.models.deletion
from django.db import migrations, models


def drop_title_passages(apps, schema_editor):
    """A passage that is only its document's title is no longer made."""
    chunks = apps.get_model("knowledge", "Chunk").objects
    others = chunks.filter(version=models.OuterRef("version")).exclude(pk=models.OuterRef("pk"))
    chunks.filter(models.Exists(others), position=0, text=models.F("version__title")).delete()


class Migration(migrations.Migration):

    dependencies = [
        ('knowledge', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='document',
            name='file_gone',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='document',
            name='folder',
            field=models.TextField(blank=True, default=''),
        ),
        migrations.AddField(
            model_name='document',
            name='repeats',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='knowledge.document'),
        ),
        migrations.AddField(
            model_name='document',
            name='source_file',
            field=models.TextField(blank=True, default=''),
        ),
        migrations.AddField(
            model_name='version',
            name='based_on',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='knowledge.version'),
        ),
        migrations.AddField(
            model_name='version',
            name='beneath',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='knowledge.version'),
        ),
        migrations.AddField(
            model_name='version',
            name='held_by',
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='version',
            name='notes',
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name='version',
            name='origin',
            field=models.CharField(blank=True, choices=[('returned', 'Returned'), ('corrected', 'Corrected')], max_length=12),
        ),
        migrations.AddField(
            model_name='version',
            name='temporary',
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(drop_title_passages, migrations.RunPython.noop),
    ]
