"""Results become one document, worded once; templates turn that into each format."""
