"""Finding the few passages that answer a query, in English and Chinese."""
