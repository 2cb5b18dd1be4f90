"""A file's content, whatever its format: unpacked, decompressed and decoded."""
