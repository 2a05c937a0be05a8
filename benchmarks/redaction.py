"""How many made-up secrets are masked, and how many look-alikes, by our rules or by a library's.

    python benchmarks/redaction.py [--rules ours|first|detect-secrets|kingfisher|betterleaks] [--set first] [--show]

The libraries are `detect-secrets`, `kingfisher-secret-scanner` and `pybetterleaks`, with default rules and no
validation, so nothing is sent anywhere. The time to start is processor time up to the end of the first text.
"""

import argparse
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.made_up import filled, forms, is_masked

FORMS = Path(__file__).with_name("secrets")


def without(text, secrets):
    for secret in filter(None, secrets):
        text = text.replace(secret, "[redacted]")
    return text


def load(rules):
    """Return a function that redacts a text."""
    if rules == "ours":
        from dsh_memory.base.redact import redact

        return redact
    if rules == "first":
        from dsh_memory.sessions.first_redaction import first_redaction

        return first_redaction
    if rules == "kingfisher":
        from kingfisher_sdk import Scanner

        scanner = Scanner()
        return lambda text: without(text, (each.secret for each in scanner.scan(text) if each.visible))
    if rules == "betterleaks":
        from pybetterleaks import scan_text

        return lambda text: without(
            text, (each.secret for each in scan_text(text, validation=False, redact=False).findings)
        )
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    plugins = [plugin() for plugin in get_mapping_from_secret_type_to_class().values()]
    return lambda text: without(
        text, (each.secret_value for plugin in plugins for each in plugin.analyze_line("text", text))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--rules", default="ours", choices=["ours", "first", "detect-secrets", "kingfisher", "betterleaks"]
    )
    parser.add_argument("--set", default="sixth", choices=[folder.name for folder in FORMS.iterdir()])
    parser.add_argument("--show", action="store_true", help="print each mistake")
    options = parser.parse_args()
    secrets = [*map(filled, forms(FORMS / options.set / "secrets.txt"))]
    look_alikes = [filled(form)[0] for form in forms(FORMS / options.set / "look_alikes.txt")]
    start = time.process_time()
    redact = load(options.rules)
    redact(secrets[0][0])
    print(f"start: {(time.process_time() - start) * 1000:.0f} ms")
    missed = [redact(text) for text, parts in secrets if not is_masked(text, parts, redact(text))]
    wrong = [text for text in look_alikes if redact(text) != text]
    print(f"secrets masked: {len(secrets) - len(missed)} of {len(secrets)}")
    print(f"look-alikes masked: {len(wrong)} of {len(look_alikes)}")
    if options.show:
        print(*(f"missed: {text!r}" for text in missed), *(f"wrong: {text!r}" for text in wrong), sep="\n")


if __name__ == "__main__":
    main()
