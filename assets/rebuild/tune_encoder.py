"""Tune a low-rank difference to e5-small-v2 on public polarity labels.

    python assets/rebuild/tune_encoder.py DATA assets/e5-small-v2.safetensors

Needs torch, transformers and safetensors, and about 25 minutes on two cores.
"""

import html
import random
import re
import sys
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

MODEL = "intfloat/e5-small-v2"
SOURCES = ("tweeteval_sentiment", "replab2013")
LABELS = ("negative", "neutral", "positive")
FIRST_TUNED_LAYER = 4
RANK = 16
BATCH = 32


class Example(NamedTuple):
    tokens: list[int]
    source: int
    label: int


class LowRank(nn.Module):
    """A frozen linear layer whose weight gains `up @ down`."""

    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(RANK, frozen.in_features) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        return self.frozen(inputs) + inputs @ self.down.T @ self.up.T


def prompt(text: str) -> str:
    """What the encoder reads: keep in step with `prompt` in src/encoder/mod.rs."""
    text = re.sub(r"https?://\S+", "", html.unescape(text))
    return "query: " + re.sub(r"@\w+", "@user", text)


def read_examples(data: Path) -> list[Example]:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    examples = []
    for source, name in enumerate(SOURCES):
        for line in (data / name / "train.tsv").read_text("utf-8").split("\n")[1:-1]:
            _, _, lang, label, text = line.split("\t", 4)
            if lang == "en":
                tokens = tokenizer(prompt(text), truncation=True, max_length=64)["input_ids"]
                examples.append(Example(tokens, source, LABELS.index(label)))
    return examples


def batches(examples: list[Example]) -> list[list[Example]]:
    """Posts of like length share a batch, so that little time goes on padding."""
    random.shuffle(examples)
    examples.sort(key=lambda example: len(example.tokens))
    cut = [examples[start : start + BATCH] for start in range(0, len(examples), BATCH)]
    random.shuffle(cut)
    return cut


def add_differences(bert: nn.Module) -> dict[str, LowRank]:
    bert.requires_grad_(False)
    added = {}
    for name, module in list(bert.named_modules()):
        in_layers = isinstance(module, nn.Linear) and name.startswith("encoder.layer.")
        if in_layers and int(name.split(".")[2]) >= FIRST_TUNED_LAYER:
            added[name] = LowRank(module)
            bert.set_submodule(name, added[name])
    return added


def main(data: Path, output: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    steps = batches(read_examples(data))
    bert = AutoModel.from_pretrained(MODEL).eval()
    differences = add_differences(bert)
    # The sources mean different things by "positive", so each has a head of its own.
    heads = nn.Linear(bert.config.hidden_size, len(SOURCES) * len(LABELS))
    trained = [p for p in [*bert.parameters(), *heads.parameters()] if p.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=1e-3)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 60, 1 - step / len(steps)))

    recent_loss = 1.0
    for step, batch in enumerate(steps):
        tokens = nn.utils.rnn.pad_sequence([torch.tensor(example.tokens) for example in batch], batch_first=True)
        mask = (tokens != 0).float()
        states = bert(input_ids=tokens, attention_mask=mask).last_hidden_state
        vectors = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        scores = heads(vectors).view(len(batch), len(SOURCES), len(LABELS))
        own_scores = scores[range(len(batch)), [example.source for example in batch]]
        loss = nn.functional.cross_entropy(own_scores, torch.tensor([example.label for example in batch]))
        loss.backward()
        nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        recent_loss += (loss.item() - recent_loss) / 50
        if step % 50 == 0:
            print(f"step {step} of {len(steps)}: loss {recent_loss:.3f}", file=sys.stderr)

    tensors = {"heads.weight": heads.weight, "heads.bias": heads.bias}
    for name, difference in differences.items():
        tensors |= {f"{name}.down": difference.down, f"{name}.up": difference.up}
    save_file({name: tensor.detach().half() for name, tensor in tensors.items()}, output)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
