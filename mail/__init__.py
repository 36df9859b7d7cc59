"""Reading and writing the mail format. Nothing here touches the database or the network."""
