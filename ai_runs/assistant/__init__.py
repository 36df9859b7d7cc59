"""An assistant on the ticket that can prepare anything and commit nothing."""
