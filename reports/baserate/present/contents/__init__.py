"""What a report holds, as plain data. It refers to no counts, and computes no statistics."""
