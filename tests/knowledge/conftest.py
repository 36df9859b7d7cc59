from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.knowledge import publish

POLICIES = {
    "returns": ("Returns", "You can return unused items within 30 days of delivery for a refund."),
    "shipping": ("Shipping", "Standard delivery takes 3 to 5 business days and is free over $50."),
    "warranty": ("Warranty", "We repair or replace appliances that stop working within two years."),
    "invoice": ("发票", "订单完成后可在“我的订单”中申请电子发票，3个工作日内发送到您的邮箱。"),
}


@pytest.fixture
def shop(db):
    return {slug: publish(slug, *policy) for slug, policy in POLICIES.items()}


@pytest.fixture
def travel(monkeypatch):
    start = timezone.now()
    return lambda days: monkeypatch.setattr(timezone, "now", lambda: start + timedelta(days))
