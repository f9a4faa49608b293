"""Run the guide's pandas recipe, and load a split in each format. The wheel, pandas and datasets must be installed."""

import os
import re
import runpy
import subprocess
import tempfile
from pathlib import Path

import datasets

ROOT = Path(__file__).resolve().parent.parent
LABELS = ["negative", "neutral", "positive"]


def closecall(line):
    subprocess.run(["closecall", "--db", "checked.db", *line.split()], check=True, capture_output=True)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    rows = [
        f"{10**18 + row},post {'abcdefghij'[row % 10] * (row // 10 + 1)} {row},{LABELS[row % 3]}" for row in range(60)
    ]
    Path("posts.csv").write_text("\n".join(["id,text,label", *rows, "7,NA,neutral"]))
    closecall("import posts.csv")
    for extension in ["jsonl", "csv", "tsv", "parquet"]:
        name = "dataset" if extension == "parquet" else f"as_{extension}"
        closecall(f"export --split {name} --format {extension}")
        loaded = datasets.load_dataset(name, cache_dir="cache")
        assert loaded["test"].features["label"].names == LABELS
        posts = {post["id"]: (post["text"], post["label"]) for part in ["train", "test"] for post in loaded[part]}
        assert len(posts) == 61 and posts["7"] == ("NA", 1) and posts[str(10**18 + 2)] == ("post c 2", 2)

    section = (ROOT / "docs/guide.md").read_text().split("### Use it from pandas")[1].split("\n### ")[0]
    Path("recipe.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL)))
    recipe = runpy.run_path("recipe.py")
    assert recipe["posts"]["label"].fillna("none").tolist() == ["positive", "none", "negative"]
    assert set(recipe["train"]["label_name"]) == set(LABELS) and len(recipe["train"]) + len(recipe["test"]) == 61
