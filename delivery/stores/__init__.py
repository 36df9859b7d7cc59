"""Keeping the copy of a connected store's orders fresh. No lock is held while a store is asked."""
