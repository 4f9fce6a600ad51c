"""Reading Office Open XML: Word documents, decks and workbooks."""
