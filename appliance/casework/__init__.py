"""The store: originals, documents, corrections and runs, and the requests that pass between processes."""
