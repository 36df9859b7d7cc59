from typing import Any

from core.commands import ServiceCommand
from integrations.vault import new_private_key, public_half


class Command(ServiceCommand):
    help = "Print a new key pair for sealing stored secrets, for roles on separate machines."

    def handle(self, *args: Any, **options: Any) -> None:
        private = new_private_key()
        self.stdout.write(f"# For every role:\nSIGNOFF_DELIVERY_PUBLIC_KEY={public_half(private)}")
        self.stdout.write(f"# For the delivery role only:\nSIGNOFF_DELIVERY_KEY={private}")
