"""Fit the weights by which learning without a model judges a sentence, and write them into the package.

    python benchmarks/fit_weights.py MESSAGES.jsonl [--cross-validate]

Rows need `text`, `author`, `durable` (true, false, or null if arguable) and `clauses`, the words that make a message
durable or arguable. chat_logs.py makes such rows. The messages of written_messages.toml are added, and count for less.
Choose features and thresholds with `--cross-validate`. Score the result with prompts.py, on other authors.
"""

import argparse
import json
import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

from prompts import share
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from dsh_memory.learn import cues, invitation, likelihood, scoring
from dsh_memory.sessions.session import Event

WRITTEN = Path(__file__).with_name("written_messages.toml")
# So that no one's own subject is learned, nor any private word of theirs shipped. A written message is no one's.
MIN_AUTHORS = 5
MIN_WEIGHT = 0.02
STRENGTH = 0.3  # How far the messages may move the weights. Lower it for a larger set of messages.
ARGUABLE, MADE_UP = 0.6, 0.4  # What such a message counts for.
FOLDS = 6


def written_rows():
    for label, groups in tomllib.loads(WRITTEN.read_text("utf-8")).items():
        is_lasting = label == "lasting"
        for text in "".join(groups.values()).splitlines():
            yield {"text": text, "author": None, "durable": is_lasting, "clauses": [text] if is_lasting else []}


def weight_of(row):
    if row["author"] is None:
        return MADE_UP
    return ARGUABLE if row["durable"] is None else 1


def examples(row):
    """Yield a row's sentences. Those of a durable message that hold no clause may be either, and are left out."""
    clauses = ["".join(clause.split()) for clause in row["clauses"]]
    for weighed in scoring.weigh(row["text"]):
        text = "".join(weighed.sentence.text.split())
        holds = any(clause in text or (len(text) > 8 and text in clause) for clause in clauses)
        if weighed.features and (holds or row["durable"] is False):
            yield weighed.features, row["durable"] is not False, weight_of(row), row["author"]


def fit(found):
    features, labels, weights, authors = zip(*found, strict=True)
    users = defaultdict(set)
    for each, author in zip(features, authors, strict=True):
        for name in each:
            users[name].add(author)
    common = {name for name, used_by in users.items() if None in used_by or len(used_by) >= MIN_AUTHORS}
    vectors = DictVectorizer()
    matrix = vectors.fit_transform({name: each[name] for name in each.keys() & common} for each in features)
    model = LogisticRegression(C=STRENGTH, fit_intercept=False, tol=1e-8, max_iter=2000).fit(matrix, labels, weights)
    fitted = zip(vectors.feature_names_, model.coef_[0], strict=True)
    return {name: round(float(weight), 2) for name, weight in fitted if abs(weight) >= MIN_WEIGHT}


def folds(rows, found):
    """Yield the rows of each group of authors, with weights that were fitted without that group."""
    authors = [author for author, _ in Counter(row["author"] for row in rows).most_common()]
    for number in range(FOLDS):
        group = set(authors[number::FOLDS])
        yield [row for row in rows if row["author"] in group], fit(each for each in found if each[-1] not in group)


def cross_validate(rows, found):
    for group, weights in folds(rows, found):
        with mock.patch.object(likelihood, "_weights", lambda weights=weights: weights):
            for row in group:
                row["kept"] = cues.facts(Event(0, "human", row["text"]), opens_session=True)
                row["invited"] = invitation.is_called_for(row["text"])
    durable = [row for row in rows if row["durable"]]
    kept = [row for row in rows if row["kept"] and row["durable"] is not None]
    right = [row for row in kept if row["durable"]]
    print("precision:", share(right, kept), "recall:", share(right, durable))
    print("invited:", share([row for row in rows if row["invited"]], rows))
    print("durable and invited:", share([row for row in durable if row["invited"]], durable))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--cross-validate", action="store_true", help="score each author by the others; write nothing")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text("utf-8-sig").split("\n") if line.strip()]
    found = [example for row in (*rows, *written_rows()) for example in examples(row)]
    if options.cross_validate:
        cross_validate(rows, found)
        return
    weights = fit(found)
    text = json.dumps(weights, ensure_ascii=False, separators=(",", ":"))
    Path(scoring.__file__).with_name("weights.json").write_text(f"{text}\n", "utf-8")
    print(f"{len(weights):,} weights from {len(found):,} sentences")


if __name__ == "__main__":
    main()
