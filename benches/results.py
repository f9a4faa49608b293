"""The reviews needed, the accuracy and the papers' tables of docs/results.md.

python benches/results.py DATA [reviews] [orders] [codebooks] [accuracy] [large] [papers]
"""

import json
import random
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

from common import Word, closecall, codebook_flags, read_posts, rows, write_json_lines

POLARITY = ["airline/all", "brand_emotion/all", "financial/train"]
LANGUAGES = [f"umsab_{language}/test" for language in ("arabic", "italian", "portuguese", "spanish")]
CODEBOOKS = ["tweeteval_emotion/train", "tweeteval_stance/train", "airline_reason/all", "gop_subject/all"]
ENCODERS: list[list[str]] = [[], ["--encoder"]]


def share_right(guesses: list[str], truths: list[str]) -> float:
    return mean(guess == truth for guess, truth in zip(guesses, truths, strict=True))


class Bench:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder

    def file(self, name: str) -> Path:
        return self.data / f"{name}.tsv"

    def simulate(self, names: list[str], *flags: str) -> None:
        def line(name: str) -> str:
            file = self.file(name)
            codebook = codebook_flags(file)
            run = json.loads(closecall(self.folder, "simulate", file, "--format", "json", *codebook, *flags))["runs"][0]
            return f"{name} {' '.join(flags)}: {run}"

        with ThreadPoolExecutor(2) as pool:
            print(*pool.map(line, names), sep="\n", flush=True)

    def labels(self, *words: Word) -> list[str]:
        return [row["label"] for row in rows(self.folder, *words)]

    def start_project(self, *words: Word) -> None:
        (self.folder / "closecall.db").unlink(missing_ok=True)
        closecall(self.folder, "import", *words)

    def reviews(self) -> None:
        for encoder in ENCODERS:
            self.simulate([*POLARITY, "gop_debate/all", *LANGUAGES], "--orders", "pane", *encoder)

    def orders(self) -> None:
        self.simulate([*POLARITY, "gop_debate/all"], "--orders", "margin")
        self.simulate(POLARITY, "--orders", "pane", "--self-train")
        print(closecall(self.folder, "simulate", self.file("airline/all")))

    def codebooks(self) -> None:
        for encoder in ENCODERS:
            self.simulate(CODEBOOKS, "--orders", "pane", *encoder)

    def accuracy(self) -> None:
        for name in POLARITY:
            truths = [post.label for post in read_posts(self.file(name))]
            (self.folder / "closecall.db").unlink(missing_ok=True)
            bare = share_right(self.labels("classify", self.file(name)), truths)
            self.start_project(self.file(name), "--ignore-labels")
            adapted = mean(row["label"] == row["original_label"] for row in rows(self.folder, "export"))
            print(f"{name}, no labels: {adapted:.3f} in a project, {bare:.3f} with none", flush=True)
        for name in ("replab2013", "tweeteval_sentiment"):
            truths = [post.label for post in read_posts(self.file(f"{name}/test"))]
            self.start_project(self.file(f"{name}/train"))
            for encoder in ENCODERS:
                closecall(self.folder, "train", *encoder)
                guesses = self.labels("classify", self.file(f"{name}/test"))
                recall = mean(mean(g == t for g, t in zip(guesses, truths) if t == label) for label in set(truths))
                print(name, *encoder, f"accuracy {share_right(guesses, truths):.4f}, recall {recall:.4f}", flush=True)

    def large(self) -> None:
        """A project that is too large for every post to be encoded, with 600 random labels."""
        posts = [post for name in POLARITY for post in read_posts(self.file(name))]
        labelled = set(random.Random(0).sample(range(len(posts)), 600))
        records = (
            {"id": row, "entity": post.entity, "text": post.text, "label": post.label if row in labelled else ""}
            for row, post in enumerate(posts)
        )
        self.start_project(write_json_lines(self.folder / "posts.jsonl", records))
        for flags in [*ENCODERS, ["--encode-all"]]:
            closecall(self.folder, "train", *flags)
            guessed = rows(self.folder, "export", "--source", "model")
            right = mean(row["label"] == posts[int(row["id"])].label for row in guessed)
            print(f"{len(posts):,} posts", *flags, f"{right:.3f} of the model's labels are right", flush=True)

    def papers(self) -> None:
        train: list[Word] = ["--train", self.file("replab2013/train")]
        files: list[Word] = [*train, "--test", self.file("replab2013/test")]
        for flags in ("--ablation --model cc", "--model cc --with-review", "--model logreg", "", "--with-review"):
            print(flags, closecall(self.folder, "evaluate", *files, *flags.split()), sep="\n", flush=True)
        print(closecall(self.folder, "evaluate", *train, "--ablation", "--splits", 5), flush=True)
        background = ["--background", str(self.file("background/sentiment140"))]
        for size in (["--train-size", "200"], ["--train-size", "2000"], []):
            for thresholds in ("none", "proportions", "cv"):
                evaluate = ["evaluate", *files, *size, "--model", "cc", "--thresholds", thresholds, "--format", "json"]
                for more in ([], ["--self-train", *([] if size else background)]):
                    figures = json.loads(closecall(self.folder, *evaluate, *more))
                    print(*size, thresholds, *more[:1], f"{figures['accuracy']:.3f} {figures['f_rs']:.3f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(temporary))
        for job in sys.argv[2:] or ["reviews", "orders", "codebooks", "accuracy", "large", "papers"]:
            getattr(bench, job)()
