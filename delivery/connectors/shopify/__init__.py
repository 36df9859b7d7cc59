"""Shopify's Admin GraphQL API: reading orders, and refunding, cancelling and redirecting them."""
