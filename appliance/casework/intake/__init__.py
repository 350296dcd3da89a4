"""How files become documents, and reach their exhibits."""
