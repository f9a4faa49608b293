"""What the benchmarks share. Each takes the data folder, and uses target/release/closecall."""

import json
import os
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

CLOSECALL = Path(__file__).resolve().parent.parent / "target/release/closecall"

Word = str | int | float | Path


class Post(NamedTuple):
    id: str
    entity: str
    lang: str
    label: str
    text: str


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:8.3f} s {self.cpu_seconds:7.2f} s CPU {self.megabytes:6.0f} MB"


def read_posts(path: Path) -> list[Post]:
    return [Post(*line.split("\t", 4)) for line in path.read_bytes().decode().split("\n")[1:-1]]


def codebook_flags(posts: Path) -> list[str]:
    """For the codebook beside a file of posts, if there is one."""
    return [word for file in posts.parent.glob("codebook.tsv") for word in ("--codebook", str(file))]


def write_json_lines(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return path


def closecall(folder: Path, *words: Word) -> str:
    done = subprocess.run([CLOSECALL, *map(str, words)], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def rows(folder: Path, *words: Word) -> list[dict[str, Any]]:
    return [json.loads(line) for line in closecall(folder, *words, "--format", "jsonl").split("\n")[:-1]]


def cost(folder: Path, *command: Word) -> Cost:
    """Of a whole process, with its output thrown away. GNU time gives a peak that is the child's own."""
    usage = folder / "usage"
    timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", usage, *command]
    start = time.perf_counter()
    subprocess.run(list(map(str, timed)), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, usage.read_text().split())
    os.remove(usage)
    return Cost(seconds, user + system, kilobytes / 1024)


def best_cost(folder: Path, *command: Word, runs: int = 3) -> Cost:
    return min(cost(folder, *command) for _ in range(runs))
