"""Past tickets from a mailbox or another helpdesk, stored as they were and acted on by nothing."""
