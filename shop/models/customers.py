from django.db import models
from django.utils import timezone

from core.ids import new_id


class Customer(models.Model):
    """One person, however they are reached. Erased, the row stays for their orders' amounts."""

    id = models.UUIDField(primary_key=True, default=new_id)
    name = models.CharField(max_length=120, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(null=True)


class Contact(models.Model):
    class Kind(models.TextChoices):
        EMAIL = "email"
        PHONE = "phone"
        BUYER = "buyer"  # A store's id for them, as STORE:ID.

    id = models.UUIDField(primary_key=True, default=new_id)
    customer = models.ForeignKey(Customer, models.CASCADE, "contacts")
    kind = models.CharField(max_length=5, choices=Kind, default=Kind.EMAIL)
    value = models.CharField(max_length=254)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["value", "kind"], name="contact_once")]


class ErasedContact(models.Model):
    """A hash of an erased contact, so that the shop's next export doesn't bring them back."""

    digest = models.CharField(max_length=64, primary_key=True)
    erased_at = models.DateTimeField(default=timezone.now)
