"""Suspects beside cleanlab, and relevance beside TF-IDF: python benches/quality.py DATA

Needs scikit-learn and cleanlab.
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from cleanlab.filter import find_label_issues
from common import closecall, read_posts, rows, write_json_lines
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import cross_val_predict

LABELS = ["negative", "neutral", "positive"]


def tfidf() -> TfidfVectorizer:
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)


def suspects(data: Path, folder: Path, seed: int) -> None:
    posts, chance = read_posts(data / "airline/all.tsv"), random.Random(seed)
    flipped = set(chance.sample(range(len(posts)), len(posts) // 20))
    given = [
        (LABELS.index(post.label) + chance.choice([1, 2]) * (row in flipped)) % 3 for row, post in enumerate(posts)
    ]
    records = (
        {"id": row, "entity": p.entity, "text": p.text, "label": LABELS[given[row]]} for row, p in enumerate(posts)
    )
    closecall(folder, "--db", f"{seed}.db", "import", write_json_lines(folder / "flipped.jsonl", records))
    ours = [int(row["id"]) for row in rows(folder, "--db", f"{seed}.db", "queue", "--suspects", "--limit", 100)]

    features = tfidf().fit_transform([post.text for post in posts])
    chances = cross_val_predict(LogisticRegression(C=10, max_iter=1000), features, given, cv=5, method="predict_proba")
    theirs = find_label_issues(np.array(given), chances, return_indices_ranked_by="self_confidence", n_jobs=1)[:100]
    print(
        f"flipped among the top 100, seed {seed}: closecall {len(flipped & set(ours))}, cleanlab {len(flipped & set(theirs))}"
    )


def relevance(data: Path, folder: Path) -> None:
    posts = read_posts(data / "replab2013_filtering/all.tsv")
    random.Random(0).shuffle(posts)
    test = posts[len(posts) * 7 // 10 :]
    gold = [post.label == "unrelated" for post in test]
    write_json_lines(folder / "test.jsonl", ({"entity": post.entity, "text": post.text} for post in test))
    for size in (1000, len(posts) - len(test)):
        train, db = posts[:size], f"relevance{size}.db"
        write_json_lines(folder / "train.jsonl", (post._asdict() for post in train))
        closecall(folder, "--db", db, "import", "train.jsonl", "--label-map", "related=neutral,unrelated=irrelevant")
        ours = [row["label"] == "irrelevant" for row in rows(folder, "--db", db, "classify", "test.jsonl")]

        words = tfidf()
        features = words.fit_transform([f"{post.entity} {post.text}" for post in train])
        peer = LogisticRegression(C=10, max_iter=1000).fit(features, [post.label == "unrelated" for post in train])
        theirs = peer.predict(words.transform([f"{post.entity} {post.text}" for post in test]))
        for name, guess in (("closecall", ours), ("TF-IDF", theirs)):
            print(
                f"relevance, {size} labels, {name}: accuracy {accuracy_score(gold, guess):.3f}, F1 {f1_score(gold, guess):.3f}"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for seed in range(3):
            suspects(Path(sys.argv[1]), Path(name), seed)
        relevance(Path(sys.argv[1]), Path(name))
