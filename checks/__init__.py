"""Pure checks on English and Chinese text. Nothing here touches the database."""
