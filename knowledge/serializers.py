from typing import Any

from rest_framework import serializers

from knowledge.importing import ImportOutcome
from knowledge.models import Status
from knowledge.settling import Decision

MAX_NUMBER = 2**31 - 1


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=200, **options)


def _number(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_NUMBER, **options)


class TermsSerializer(serializers.Serializer[Any]):
    """What is left out is kept from the version before."""

    products = _names(required=False)
    regions = _names(required=False)
    teams = _names(required=False, help_text="Slugs of the teams that may read it; none for all.")
    internal = serializers.BooleanField(required=False)
    candidate = serializers.BooleanField(required=False, help_text="Wait to be released.")
    starts_at = serializers.DateTimeField(required=False, allow_null=True)
    ends_at = serializers.DateTimeField(required=False, allow_null=True)


class NewDocumentSerializer(TermsSerializer):
    slug = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    text = serializers.CharField(trim_whitespace=False)
    expected_number = _number(required=False, help_text="The newest version that you have seen.")
    based_on = _number(
        required=False, help_text="The version that you edited. If it is waiting, it is replaced."
    )
    then_stop = serializers.BooleanField(
        required=False, help_text="At `ends_at`, stop using the policy: no earlier text returns."
    )


class UploadSerializer(TermsSerializer):
    file = serializers.ListField(child=serializers.FileField())


class VersionNumberSerializer(serializers.Serializer[Any]):
    number = _number()


class DisableSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField()
    number = _number(required=False, help_text="Only this version; otherwise all.")


class SettleSerializer(serializers.Serializer[Any]):
    decision = serializers.ChoiceField(Decision.values)


class ReadersSerializer(serializers.Serializer[Any]):
    teams = _names()
    users = _names(default=list, help_text="Mail addresses.")


class DiffQuerySerializer(serializers.Serializer[Any]):
    old = _number()
    new = _number()


class QuestionSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    team = serializers.CharField(required=False, allow_blank=True)
    product = serializers.CharField(required=False, allow_blank=True)
    region = serializers.CharField(required=False, allow_blank=True)
    upcoming = serializers.BooleanField(required=False)


class VersionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    number = serializers.IntegerField()
    status = serializers.ChoiceField(Status.choices)
    title = serializers.CharField()
    products = _names()
    regions = _names()
    internal = serializers.BooleanField()
    candidate = serializers.BooleanField(source="is_candidate")
    starts_at = serializers.DateTimeField(allow_null=True)
    ends_at = serializers.DateTimeField(allow_null=True)
    source_name = serializers.CharField()
    created_at = serializers.DateTimeField()
    available_at = serializers.DateTimeField(allow_null=True)
    disabled_at = serializers.DateTimeField(allow_null=True)
    ending = serializers.CharField()
    reason = serializers.CharField()
    error = serializers.CharField()
    temporary = serializers.BooleanField(help_text="At its end, the earlier text returns.")
    origin = serializers.CharField(help_text="`returned` or `corrected`, if Signoff made it.")


class VersionTextSerializer(VersionSerializer):
    text = serializers.CharField()
    progress = serializers.ListField(
        child=serializers.IntegerField(), help_text="Passages indexed, and passages in all."
    )
    warnings = _names(required=False, help_text="What was left out of the file. For editors.")


class ListedDocumentSerializer(VersionSerializer):
    """A document with its live version, or else the newest that may yet go live."""

    slug = serializers.CharField(source="document.slug")
    restricted = serializers.BooleanField(source="document.restricted")


class PeriodSerializer(serializers.Serializer[Any]):
    start = serializers.DateTimeField(allow_null=True, help_text="Null for the present.")
    number = serializers.IntegerField(allow_null=True, help_text="Null while none is in use.")


class DocumentSerializer(ReadersSerializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    restricted = serializers.BooleanField()
    versions = VersionSerializer(many=True, help_text="Oldest first.")
    timeline = PeriodSerializer(many=True)
    summary = serializers.CharField(help_text="What customers will be told, and from when.")
    unsettled = serializers.BooleanField(help_text="It repeats another, or its file has gone.")


class DiffSerializer(serializers.Serializer[Any]):
    terms = serializers.DictField(help_text="Each changed field, as [old, new].")
    lines = serializers.ListField(child=_names(), help_text='[mark, text]; marks are "+- @".')


class ImportedSerializer(serializers.Serializer[Any]):
    file = serializers.CharField()
    outcome = serializers.ChoiceField(ImportOutcome.choices)
    slug = serializers.CharField()
    version = serializers.IntegerField(allow_null=True)
    code = serializers.CharField()
    detail = serializers.CharField()
    summary = serializers.CharField()
    unsettled = serializers.BooleanField()


class UploadResultsSerializer(serializers.Serializer[Any]):
    results = ImportedSerializer(many=True)


class GapSerializer(serializers.Serializer[Any]):
    topic = serializers.UUIDField()
    count = serializers.IntegerField()
    last_asked_at = serializers.DateTimeField()
    questions = _names()


class GapsSerializer(serializers.Serializer[Any]):
    results = GapSerializer(many=True)
