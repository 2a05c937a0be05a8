"""DeepSeek Harness: a JS bundle in the host, and the Python child that does its work."""
