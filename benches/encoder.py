"""The encoder beside ONNX Runtime, for speed and for its vectors: python benches/encoder.py DATA

Needs onnxruntime, tokenizers 0.x, huggingface_hub and numpy.
"""

import html
import re
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
from common import CLOSECALL, closecall, cost, read_posts, write_json_lines
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
AS_ONNX = "Xenova/all-MiniLM-L6-v2"
POSTS = 4000
MOST_TOKENS = 128


def with_onnx(file: str, texts: list[str]) -> tuple[np.ndarray, float]:
    """The vectors, and the seconds that they took with loading the model. Texts of like length share a batch."""
    tokenizer_file, model_file = hf_hub_download(AS_ONNX, "tokenizer.json"), hf_hub_download(AS_ONNX, file)
    start = time.perf_counter()
    tokenizer, session = Tokenizer.from_file(tokenizer_file), onnxruntime.InferenceSession(model_file)
    texts, vectors = sorted(texts, key=len), []
    for first in range(0, len(texts), 32):
        batch = tokenizer.encode_batch(texts[first : first + 32])
        padded = np.array([np.pad(text.ids, (0, MOST_TOKENS))[:MOST_TOKENS] for text in batch], np.int64)
        ids = padded[:, padded.any(0)]
        mask = (ids != 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
        vectors.append((states * mask[..., None]).sum(1))
    return np.concatenate(vectors), time.perf_counter() - start


def normalised(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def compare(data: Path, folder: Path) -> None:
    posts = read_posts(data / "airline/all.tsv")
    plain = (re.sub(r"@\w+", "@user", re.sub(r"https?://\S+", "", html.unescape(post.text))) for post in posts)
    texts = list(dict.fromkeys(text.strip() for text in plain if not text.startswith("RT")))[:POSTS]
    closecall(folder, "import", write_json_lines(folder / "posts.jsonl", ({"text": text} for text in texts)))
    closecall(folder, "train", f"--encoder={MODEL}")
    rounds = [
        (cost(folder, CLOSECALL, "classify", "posts.jsonl").seconds, with_onnx("onnx/model_quantized.onnx", texts)[1])
        for _ in range(3)
    ]
    ours, theirs = (POSTS / min(seconds) for seconds in zip(*rounds))
    print(f"Posts a second: closecall {ours:.0f}, ONNX Runtime in 8 bits {theirs:.0f}")

    stored = sqlite3.connect(folder / "closecall.db").execute("select bytes from vectors")
    vectors = np.array([np.frombuffer(row[0], np.int8) for row in stored], np.float32)
    # The project keeps them by hash, so each exact vector is paired with its nearest.
    cosines = (normalised(with_onnx("onnx/model.onnx", texts[:500])[0]) @ normalised(vectors).T).max(1)
    print(f"Cosine with the vectors in 32-bit floats: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        compare(Path(sys.argv[1]), Path(temporary))
