"""Notes and entries in the vault plugin's formats."""

import hashlib
import json
from datetime import date, timedelta


class Notes:
    def __init__(self, root):
        self.root = root

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def day(self, day, **sections):
        text = "".join(f"\n## {title.replace('_', ' ')}\n\n{body}\n" for title, body in sections.items())
        return self.write(f"memory/events/{day}.md", f"# {day}\n{text}")

    def entry(self, day, id, title, body, supersedes=None, type=None):
        path = self.root / f"memory/events/{day}.raw.md"
        old = path.read_bytes().decode() if path.exists() else f"# {day} raw\n\n"
        return self.write(path, old + entry(id, title, body, supersedes, type))

    def history(self, entries, per_day=20):
        """That many entries, each with its section in a day note, on the days before 2026."""
        for start in range(0, entries, per_day):
            day = date(2025, 12, 31) - timedelta(start // per_day)
            facts = {
                n: f"Service s{n} listens on port {n} since release r{n % 97}." for n in range(start, start + per_day)
            }
            raw = "".join(entry(f"{n:032x}"[::-1], f"Service s{n}", text) for n, text in facts.items())
            self.write(f"memory/events/{day}.raw.md", f"# {day} raw\n\n{raw}")
            self.day(day, **{f"Service_s{n}": text for n, text in facts.items()})

    def memories(self, count, project):
        """That many memories, each with its excerpt."""
        for n in range(count):
            text, excerpt = f"Service s{n} listens on port {n}.", hashlib.sha256(str(n).encode()).hexdigest()[:20]
            citation = {"sessionId": f"s{n}", "start": 0, "end": 0, "quote": text, "excerpt": excerpt}
            header = {"name": f"s{n}", "description": text, "type": "project", "citations": [citation]}
            self.write(f"cited/{project}/s{n}.md", f"<!-- dsh-memory: {json.dumps(header)} -->\n\n{text}\n")
            events = [{"seq": 0, "role": "human", "text": text}]
            self.write(f"evidence/{excerpt}.json", json.dumps({"events": events}))


def entry(id, title, body, supersedes=None, type=None):
    header = {
        "body_sha256": hashlib.sha256(body.encode()).hexdigest(),
        "id": id,
        "source": "a --> b",
        "supersedes": supersedes,
        "type": type or ("correction" if supersedes else "fact"),
    }
    return f"## {title}\n<!-- dsh-entry: {json.dumps(header)} -->\n{body}\n\n"
