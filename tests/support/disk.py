"""Looking at everything that lies under a folder."""

import zstandard


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def holding(folder, text):
    """The files in which a text can be found, compressed or not."""
    found = []
    for path, data in snapshot(folder).items():
        if path.suffix in (".zst", ".zstd"):
            with zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True) as stream:
                data = stream.read()
        if text.lower().encode() in data.lower() + path.name.encode():
            found.append(path)
    return found
