"""The encoder beside PyTorch, for speed and for its vectors: python benches/encoder.py DATA

Needs torch, transformers and safetensors.
"""

import html
import re
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

import torch
from common import CLOSECALL, closecall, cost, read_posts, write_json_lines
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

MODELS = {
    "intfloat/e5-small-v2": ("query: ", "airline/all.tsv"),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": ("", "umsab_spanish/train.tsv"),
}
POSTS = 1500


def with_pytorch(name: str, texts: list[str]) -> tuple[torch.Tensor, float]:
    """The vectors, and the seconds that they took once the model was loaded."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    if "e5" in name:
        tuning = load_file(CLOSECALL.parents[2] / "assets/e5-small-v2.safetensors")
        for layer in {key.removesuffix(".up") for key in tuning if key.endswith(".up")}:
            model.get_submodule(layer).weight += tuning[f"{layer}.up"].float() @ tuning[f"{layer}.down"].float()
    start, vectors, texts = time.perf_counter(), [], sorted(texts, key=len)
    for first in range(0, len(texts), 32):
        batch = tokenizer(texts[first : first + 32], padding=True, truncation=True, max_length=128, return_tensors="pt")
        vectors.append((model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1))
    return torch.cat(vectors), time.perf_counter() - start


def compare(data: Path, folder: Path, name: str) -> None:
    prefix, file = MODELS[name]
    plain = (
        re.sub(r"@\w+", "@user", re.sub(r"https?://\S+", "", html.unescape(p.text))) for p in read_posts(data / file)
    )
    texts = list(dict.fromkeys(text.strip() for text in plain if not text.startswith("RT")))[:POSTS]
    closecall(folder, "import", write_json_lines(folder / "posts.jsonl", ({"text": text} for text in texts)))
    theirs, their_seconds = with_pytorch(name, [prefix + text for text in texts])
    closecall(folder, "train", f"--encoder={name}")
    our_seconds = cost(folder, CLOSECALL, "classify", "posts.jsonl").seconds

    stored = sqlite3.connect(folder / "closecall.db").execute("select bytes from vectors")
    ours = torch.stack([torch.frombuffer(bytearray(row[0]), dtype=torch.int8).float() for row in stored])
    # The project keeps them by hash, so each of PyTorch's is paired with its nearest.
    cosines = (torch.nn.functional.normalize(theirs) @ torch.nn.functional.normalize(ours).T).max(1).values
    print(f"{name}: closecall {len(texts) / our_seconds:.0f} posts a second, PyTorch {len(texts) / their_seconds:.0f}")
    print(f"  cosine: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    for model in MODELS:
        with tempfile.TemporaryDirectory() as temporary:
            compare(Path(sys.argv[1]), Path(temporary), model)
