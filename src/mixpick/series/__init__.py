"""Users' files, GluonTS folders and the hub: files in, dated series out."""
