"""What Signoff asks of a store. Every question raises `Trouble` if it gets no usable answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from shop.ledger import ListedRefund


@dataclass(frozen=True)
class StoreOrder:
    row: dict[str, Any]  # as `shop.orders.save_orders` takes it
    refunds: list[ListedRefund] | None = None  # all that stand, if the store lists them
    failed_refunds: Sequence[str] = ()
    error_code: str = ""  # why it could not be read

    @property
    def number(self) -> str:
        return str(self.row["number"]).strip().upper()


class Page(NamedTuple):
    orders: list[StoreOrder]
    cursor: str = ""  # empty on the last page
    rest_seconds: float = 0  # until the store's rate limit has recovered from this page


class OrderSource(Protocol):
    def test(self) -> list[str]:
        """Returns the permissions that are lacking."""

    def of_customer(self, addresses: Sequence[str]) -> list[StoreOrder]: ...

    def numbered(self, number: str) -> list[StoreOrder]: ...

    def changed(self, since: datetime, cursor: str) -> Page: ...
