"""From a file to a built cell: the plugin registry, the document reader and `Cell`."""
