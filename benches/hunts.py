"""What 100 reviews of a hunt find, and what the model believes afterwards: python benches/hunts.py DATA [--encoder]"""

import hashlib
import sys
import tempfile
from pathlib import Path

from common import closecall, read_posts, rows, write_json_lines

HUNTS = [
    ("gop_subject", "guns"),
    ("gop_subject", "healthcare"),
    ("gop_subject", "lgbt"),
    ("airline_reason", "damaged luggage"),
    ("gop_subject", "abortion"),
    ("airline_reason", "crew"),
]


def hunt(data: Path, folder: Path, label: str, flags: list[str]) -> None:
    posts = read_posts(data / "all.tsv")
    posts = sorted(posts, key=lambda post: hashlib.sha1((post.entity + post.id).encode()).digest())[:4000]
    records = ({"id": row, "entity": post.entity, "text": post.text} for row, post in enumerate(posts))
    closecall(folder, "import", write_json_lines(folder / "posts.jsonl", records), "--codebook", data / "codebook.tsv")
    closecall(folder, "train", *flags)
    for _ in range(10):
        listed = [int(row["id"]) for row in rows(folder, "queue", "--find", label, "--limit", 10)]
        answers = write_json_lines(folder / "answers.jsonl", ({"id": row, "label": posts[row].label} for row in listed))
        closecall(folder, "label", "--from", answers)

    rest = [row for row in rows(folder, "export") if row["source"] == "model"]
    members = sum(post.label == label for post in posts)
    left = sum(posts[int(row["id"])].label == label for row in rest)
    guessed = sum(row["label"] == label for row in rest)
    mean_score = sum(row["scores"][label] for row in rest) / len(rest)
    print(f"{label}: found {members - left} of {members}; of the rest, {guessed} guessed, mean score {mean_score:.1%}")


if __name__ == "__main__":
    for name, label in HUNTS:
        with tempfile.TemporaryDirectory() as folder:
            hunt(Path(sys.argv[1]).resolve() / name, Path(folder), label, sys.argv[2:])
