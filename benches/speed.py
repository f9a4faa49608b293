"""closecall beside its peers, and at 2,000 posts beside a million.

    python benches/speed.py DATA [classify] [kinds] [train] [suspects] [store] [pane] [labels] [jobs]
        [encoder] [ten-million]

Needs fasttext, sqlite3 and GNU time, and the Python packages vowpalwabbit and pyte.
"""

import csv
import random
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import CLOSECALL, Post, best_cost, closecall, cost, read_posts, rows, write_json_lines
from pane import Pane

MILLION = 1_000_000
SETTLING = 12  # seconds for the pane to retrain and survey a million posts
LABELS = ["negative", "neutral", "positive"]
FASTTEXT_TRAINING = shlex.split("-wordNgrams 2 -epoch 5 -lr 0.25 -dim 16 -bucket 1000000 -thread 2 -verbose 0")


def many(pool: list[Post], count: int) -> Iterator[Post]:
    """A numbered tail keeps repeated posts distinct."""
    for row in range(count):
        post = pool[row % len(pool)]
        yield post._replace(id=str(row), text=f"{post.text} n{row}")


def cleaned(text: str) -> str:
    """What fastText and Vowpal Wabbit are given. The time that this takes is not counted."""
    text = re.sub(r"@\w+", "_user", re.sub(r"https?://\S+", "_url", text.lower()))
    return " ".join(re.findall(r"\w+(?:'\w+)?|[^\w\s|:]", text)) or "_empty"


class Bench:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder
        self.training = data / "replab2013/train.tsv"
        files = [*sorted(data.glob("background/*.tsv")), data / "replab2013/test.tsv"]
        self.pool = [post for file in files for post in read_posts(file)]
        examples = read_posts(self.training)
        (folder / "ft.train").write_text("".join(f"__label__{p.label} {cleaned(p.text)}\n" for p in examples))
        (folder / "vw.train").write_text(
            "".join(f"{LABELS.index(p.label) + 1} | {cleaned(p.text)}\n" for p in examples)
        )
        self.fasttext_training = ["fasttext", "supervised", "-input", "ft.train", "-output", "ft", *FASTTEXT_TRAINING]

    def as_json_lines(self, name: str, pool: list[Post], count: int) -> Path:
        records = ({"id": p.id, "text": p.text} | ({"entity": p.entity} if p.entity else {}) for p in many(pool, count))
        path = self.folder / name
        return path if path.exists() else write_json_lines(path, records)

    def as_csv(self, count: int) -> Path:
        path = self.folder / f"{count}.csv"
        if not path.exists():
            with path.open("w", newline="", encoding="utf-8") as out:
                csv.writer(out).writerow(["id", "entity", "text"])
                csv.writer(out).writerows((post.id, post.entity, post.text) for post in many(self.pool, count))
        return path

    def report(self, name: str, *command: str | Path, runs: int = 3) -> None:
        print(f"{name:<44}{best_cost(self.folder, *command, runs=runs)}", flush=True)

    def compare(self, commands: dict[str, list[str | Path]]) -> None:
        """They take turns, so that a slow spell of the machine falls on all."""
        rounds = [[cost(self.folder, *command) for command in commands.values()] for _ in range(5)]
        for name, costs in zip(commands, zip(*rounds)):
            print(f"{name:<44}{min(costs)}", flush=True)

    def classify(self) -> None:
        texts = [cleaned(post.text) for post in self.pool]
        for name, prefix in (("ft.test", ""), ("vw.test", "| ")):
            (self.folder / name).write_text("".join(f"{prefix}{texts[n % len(texts)]} n{n}\n" for n in range(MILLION)))
        vw = [sys.executable, "-m", "vowpalwabbit", "--quiet"]
        cost(self.folder, *self.fasttext_training)
        cost(self.folder, *vw, *shlex.split("-d vw.train --oaa 3 --ngram 2 -b 22 --loss_function logistic -f vw.bin"))
        closecall(self.folder, "import", self.training)
        closecall(self.folder, "train", "--model", "blend")
        posts = self.as_json_lines("million.jsonl", self.pool, MILLION)
        self.compare(
            {
                "classify a million: closecall": [CLOSECALL, "classify", posts, "--format", "jsonl"],
                "  fastText": ["fasttext", "predict-prob", "ft.bin", "ft.test"],
                "  Vowpal Wabbit": [*vw, *shlex.split("-t -i vw.bin -d vw.test -p vw.out")],
            }
        )

    def kinds(self) -> None:
        spanish = [post for post in self.pool if post.lang == "es"]
        emoji = [post._replace(text=post.text.replace(" a", " 😂🔥a").replace(" t", " ❤️ t")) for post in self.pool]
        million = self.as_json_lines("million.jsonl", self.pool, MILLION)
        files = {
            "CSV": self.as_csv(MILLION),
            "Spanish": self.as_json_lines("spanish.jsonl", spanish, MILLION),
            "emoji": self.as_json_lines("emoji.jsonl", emoji, MILLION),
            "one post": self.as_json_lines("one.jsonl", self.pool, 1),
        }
        closecall(self.folder, "import", self.training)
        for model in ("cc", "logreg", "blend"):
            self.report(f"train {model}", CLOSECALL, "train", "--model", model, runs=1)
            self.report(f"classify a million: {model}", CLOSECALL, "classify", million, "--format", "jsonl")
        for name, file in files.items():
            self.report(f"classify: {name}", CLOSECALL, "classify", file)
        self.report("evaluate replab2013", CLOSECALL, "evaluate", "--train", self.training, runs=1)
        self.report("simulate airline", CLOSECALL, "simulate", self.data / "airline/all.tsv", runs=1)
        self.report("clusters of replab2013", CLOSECALL, "clusters", runs=1)

    def train(self) -> None:
        both = f"rm -f t.db; {CLOSECALL} --db t.db import {self.training} && {CLOSECALL} --db t.db train"
        self.compare({"import and train: closecall": ["sh", "-c", both], "  fastText's": [*self.fasttext_training]})

    def suspects(self) -> None:
        names = ["airline/all", "gop_debate/all", "financial/train", "brand_emotion/all", "replab2013/test"]
        posts = [
            post for name in [*names, "tweeteval_sentiment/test"] for post in read_posts(self.data / f"{name}.tsv")
        ]
        texts = {label: [post.text for post in posts if post.label == label] for label in LABELS}
        sample = random.Random(0).sample
        files = {
            "100,000 labels": [(post.text, post.label) for post in posts[:100_000]],
            "2,000 texts of 5 kB": [(" ".join(sample(texts[LABELS[n % 3]], 45)), LABELS[n % 3]) for n in range(2000)],
        }
        for name, labelled in files.items():
            records = ({"text": text, "label": label} for text, label in labelled)
            closecall(self.folder, "--db", name, "import", write_json_lines(self.folder / "labelled.jsonl", records))
            closecall(self.folder, "--db", name, "train")
            self.report(f"suspects: {name}", CLOSECALL, "--db", name, "queue", "--suspects")

    def store(self) -> None:
        posts = self.as_csv(MILLION)
        self.compare(
            {
                "import a million: closecall": ["sh", "-c", f"rm -f s.db; {CLOSECALL} --db s.db import {posts}"],
                "  sqlite3's import": ["sh", "-c", f"rm -f plain.db; sqlite3 plain.db '.import --csv {posts} posts'"],
                "export a million: closecall": [CLOSECALL, "--db", "s.db", "export"],
                "  sqlite3's dump": ["sqlite3", "-csv", "plain.db", "select * from posts"],
            }
        )

    def project(self, count: int) -> str:
        """Of `count` posts, with 200 decided and all the others close calls."""
        db = f"{count}.db"
        (self.folder / db).unlink(missing_ok=True)
        self.report(f"{count:,} posts: import", CLOSECALL, "--db", db, "import", self.as_csv(count), runs=1)
        listed = rows(self.folder, "--db", db, "queue", "--limit", 200)
        answers = write_json_lines(
            self.folder / "answers.jsonl", ({"id": row["id"], "label": row["label"]} for row in listed)
        )
        closecall(self.folder, "--db", db, "label", "--from", answers)
        self.report("  train", CLOSECALL, "--db", db, "train", "--margin", "2", runs=1)
        return db

    def review(self, db: str, keys: int) -> Pane:
        start = time.perf_counter()
        pane = Pane(self.folder, "--db", db, "review")
        pane.seconds_until("200 decided")
        opening, waits = pane.read_at - start, []
        time.sleep(1.2)
        for decided in range(201, 201 + keys):
            waits.append(pane.seconds_until(f"{decided} decided", "\r"))
            time.sleep(0.15)  # any faster is taken for a held key
        waits.sort()
        middle, p99 = (1000 * waits[int(share * keys)] for share in (0.5, 0.99))
        print(f"  pane opens in {1000 * opening:.0f} ms; key to next post {middle:.1f} ms, p99 {p99:.1f} ms")
        print(f"  pane's peak {pane.peak_megabytes():.0f} MB")
        return pane

    def reopen(self, db: str, decided: int) -> Pane:
        """The usual case: the last pane was closed just after a decision."""
        start = time.perf_counter()
        pane = Pane(self.folder, "--db", db, "review")
        pane.seconds_until(f"{decided} decided")
        print(f"  pane opens again in {1000 * (pane.read_at - start):.0f} ms")
        return pane

    def browse(self, pane: Pane) -> None:
        first_screen = pane.seconds_until("1 of", "\t")
        keys = [pane.seconds_until(f'"{"coffee"[:n]}"', "/" * (n == 1) + "coffee"[n - 1]) for n in range(1, 7)]
        whole = max(pane.seconds_until('"coffee" ─'), 0)
        print(f"  Browse opens in {1000 * first_screen:.0f} ms; slowest search key {1000 * max(keys):.0f} ms")
        print(f"  all posts searched in {whole:.2f} s more; peak {pane.peak_megabytes():.0f} MB")

    def bulk(self, pane: Pane) -> None:
        """Labels about a third of the posts, and undoes that, while moving through the list."""
        pane.seconds_until('"the" ─', "\x7f" * 6 + "the\r")
        pane.seconds_until("confirms", "b1")
        for key, done in (("y", "Labelled"), ("u", "Undone")):
            time.sleep(1)
            start = time.perf_counter()
            pane.seconds_until("", key)
            time.sleep(0.3)
            wait = pane.seconds_until("╭ 2 of", "j") + pane.seconds_until("╭ 1 of", "k")
            pane.seconds_until(done)
            print(f"  {done} in {pane.read_at - start:.1f} s, with a key answered in {500 * wait:.0f} ms meanwhile")
            time.sleep(SETTLING)
        print(f"  pane's peak {pane.peak_megabytes():.0f} MB")

    def pane(self) -> None:
        for count in (2000, MILLION):
            db = self.project(count)
            for line in ("status", "label 7 neutral", "undo"):
                self.report(f"  {line}", CLOSECALL, "--db", db, *line.split(), runs=5)
            closecall(self.folder, "--db", db, "train")
            self.review(db, keys=150).quit()
            pane = self.reopen(db, decided=350)
            self.browse(pane)
            if count == MILLION:
                self.bulk(pane)
            pane.quit()

    def labels(self) -> None:
        """The same posts with their 12 subjects, and with those folded into three."""
        posts = read_posts(self.data / "gop_subject/all.tsv")
        subjects = sorted({post.label for post in posts})
        trainings: dict[str, list[str | Path]] = {}
        for count in (3, 12):
            db, names = f"{count}-labels.db", subjects[:count]
            queued = write_json_lines(self.folder / "subjects.jsonl", ({"id": p.id, "text": p.text} for p in posts))
            closecall(self.folder, "--db", db, "import", queued, "--labels", ",".join(names))
            answers = [{"id": post.id, "label": names[subjects.index(post.label) % count]} for post in posts[:200]]
            closecall(self.folder, "--db", db, "label", "--from", write_json_lines(self.folder / "a.jsonl", answers))
            closecall(self.folder, "--db", db, "train", "--margin", "2")
            print(f"{count} labels")
            self.review(db, keys=100).quit()
            # With no new decision, `train` would find its model up to date.
            both = f"{CLOSECALL} --db {db} label {posts[0].id} {names[0]} && {CLOSECALL} --db {db} train"
            trainings[f"decide and retrain: {count} labels"] = ["sh", "-c", both]
        self.compare(trainings)
        self.fifty_labels()

    def fifty_labels(self) -> None:
        names = [f"label {number}" for number in range(50)]
        closecall(self.folder, "--db", "50.db", "import", self.as_csv(100_000), "--labels", ",".join(names))
        answers = ({"id": row, "label": names[row % 50]} for row in range(200))
        closecall(self.folder, "--db", "50.db", "label", "--from", write_json_lines(self.folder / "a.jsonl", answers))
        self.report("50 labels, 100,000 posts: train", CLOSECALL, "--db", "50.db", "train", "--margin", "2", runs=1)
        self.review("50.db", keys=60).quit()

    def jobs(self) -> None:
        db = self.project(MILLION)
        closecall(self.folder, "--db", db, "export", "-o", "export.csv")
        for line in ("report", "queue --audit 200", "export --split dataset", "label --from export.csv"):
            self.report(f"  {line}", CLOSECALL, "--db", db, *line.split(), runs=1)

    def encoder(self) -> None:
        for count in (4000, MILLION):
            self.report("  train --encoder", CLOSECALL, "--db", self.project(count), "train", "--encoder", runs=1)

    def ten_million(self) -> None:
        for count in (2000, 10 * MILLION):
            db = self.project(count)
            self.report("  export", CLOSECALL, "--db", db, "export", runs=1)
            pane = self.review(db, keys=20)
            self.browse(pane)
            pane.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(name))
        for job in sys.argv[2:] or ["classify", "kinds", "train", "suspects", "store", "pane", "labels", "jobs"]:
            getattr(bench, job.replace("-", "_"))()
