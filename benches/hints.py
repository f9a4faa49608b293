"""Reviews to 90% with another model's published labels as hints, and with hints that mislead.

python benches/hints.py DATA [--encoder]
"""

import hashlib
import json
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from common import closecall, codebook_flags, read_posts, rows, write_json_lines

SETS = ["tweeteval_sentiment/test", "tweeteval_emotion/test", "tweeteval_stance/test", "stance_trump/all"]
QUEUE = 4000
COLUMNS = ["no hints", "published", "close_calls_only", "random", "swapped"]


def error_of_expected_accuracy(folder: Path, file: Path, truths: dict[str, str]) -> float:
    """In points, with the published hints, after 200 reviews and no audit."""
    closecall(folder, "import", file, "--ignore-labels", "--hint-column", "published")
    for _ in range(8):
        listed = rows(folder, "queue", "--all", "--limit", 25)
        answers = ({"id": row["id"], "entity": row["entity"], "label": truths[row["id"]]} for row in listed)
        closecall(folder, "label", "--from", write_json_lines(folder / "answers.jsonl", answers))
    merged = rows(folder, "export")
    expected = json.loads(closecall(folder, "status", "--format", "json"))["expected_accuracy"]
    return 100 * (expected - sum(row["label"] == truths[row["id"]] for row in merged) / len(merged))


def measure(path: Path, flags: list[str], folder: Path) -> list[int]:
    sample = sorted(read_posts(path), key=lambda post: hashlib.sha1((post.entity + post.id).encode()).digest())
    posts = [post._asdict() for post in sample[:QUEUE]]
    hints = dict(line.split("\t") for line in path.with_suffix(".hints.tsv").read_text().splitlines())
    codebook = codebook_flags(path)
    file = write_json_lines(folder / "posts.jsonl", posts)
    closecall(folder, "import", file, "--ignore-labels", *codebook)
    closecall(folder, "train", *flags)
    close_calls = {row["id"] for row in rows(folder, "export", "--close-calls")}
    labels = [label for label, _ in Counter(post["label"] for post in posts).most_common()]
    swap, chance = {labels[0]: labels[1], labels[1]: labels[0]}, random.Random(0)
    for post in posts:
        hint = post["published"] = hints[post["id"]]
        post["close_calls_only"] = hint if post["id"] in close_calls else ""
        post["random"] = chance.choice(labels)
        post["swapped"] = swap.get(hint, hint)
    write_json_lines(file, posts)
    error = error_of_expected_accuracy(folder, file, {post["id"]: post["label"] for post in posts})
    print(f"{path.parent.name}: the expected accuracy is {error:+.1f} points off", file=sys.stderr)

    def reviews(column: str) -> int:
        hint = ["--hint-column", column] if column in posts[0] else []
        result = closecall(folder, "simulate", file, "--orders", "pane", "--format", "json", *codebook, *hint, *flags)
        return int(json.loads(result)["runs"][0]["to90"])

    # Checking hints in random order mends each wrong one that it meets.
    wrong = sum(post["published"] != post["label"] for post in posts) / len(posts)
    with ThreadPoolExecutor(2) as pool:
        return [*pool.map(reviews, COLUMNS), round(len(posts) * (1 - 0.1 / wrong)), len(close_calls)]


def main() -> None:
    print("set", *COLUMNS, "checked in random order", "close calls", sep=" | ")
    results = []
    for name in SETS:
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(Path(sys.argv[1]).resolve() / f"{name}.tsv", sys.argv[2:], Path(folder)))
        print(name, *results[-1], sep=" | ", flush=True)
    print("geometric mean", *(round(geometric_mean(column)) for column in zip(*results)), sep=" | ")


if __name__ == "__main__":
    main()
