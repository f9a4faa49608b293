"""Checks that the real readers open what closecall writes: python benches/interchange.py

Needs fasttext, and the Python packages datasets, label-studio-sdk, openpyxl and pandas.
"""

import json
import shlex
import subprocess
import tempfile
from pathlib import Path

import datasets
import openpyxl
import pandas
from common import closecall, write_json_lines
from label_studio_sdk.label_interface import LabelInterface

IDS = ["1764690391348183185", "1764690391348183186", "007"]
TEXTS = ["=1+1 is two\nlines", "@acme __label__fake 😀", "I love it"]


def check(folder: Path) -> None:
    posts = (
        {"id": id, "text": text, "label": label} for id, text, label in zip(IDS, TEXTS, ["negative", "neutral", None])
    )
    closecall(folder, "import", write_json_lines(folder / "posts.jsonl", posts))
    for name in ("out.txt", "out.parquet", "out.xlsx"):
        closecall(folder, "export", "-o", name)
    closecall(folder, "export", "-o", "tasks.json", "--format", "label-studio")

    subprocess.run(shlex.split("fasttext supervised -input out.txt -output model -verbose 0"), cwd=folder, check=True)
    dictionary = subprocess.check_output(shlex.split("fasttext dump model.bin dict"), cwd=folder, text=True)
    labels = sorted(line.split()[0] for line in dictionary.splitlines() if line.endswith(" label"))
    assert labels == ["__label__negative", "__label__neutral", "__label__positive"], labels

    dataset = datasets.Dataset.from_parquet(str(folder / "out.parquet"), cache_dir=str(folder))
    assert dataset.features["label"].int2str(list(dataset["label"])) == ["negative", "neutral", "positive"]
    assert (list(dataset["id"]), list(dataset["text"])) == (IDS, TEXTS)
    assert list(pandas.read_parquet(folder / "out.parquet")["id"]) == IDS

    cells = list(openpyxl.load_workbook(folder / "out.xlsx").active.iter_rows(min_row=2))
    assert [(row[0].value, row[2].value, row[2].data_type) for row in cells] == list(zip(IDS, TEXTS, "sss"))
    assert list(pandas.read_excel(folder / "out.xlsx", dtype=object)["id"]) == IDS

    interface = LabelInterface((folder / "tasks.config.xml").read_text())
    interface.validate()
    for task in json.loads((folder / "tasks.json").read_text()):
        # `validate_task` itself crashes on any task that has annotations, so each part is checked alone.
        assert interface.validate_task({"data": task["data"]})
        assert all(interface.validate_prediction(prediction) for prediction in task["predictions"])
        assert all(interface.validate_annotation(annotation) for annotation in task["annotations"])
    print("fastText, datasets, pandas, openpyxl and Label Studio read what closecall wrote.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        check(Path(name))
