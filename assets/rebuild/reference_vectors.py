"""Write what PyTorch makes of a few texts, for the encoder's tests.

    python assets/rebuild/reference_vectors.py > tests/fixtures/reference_vectors.json

Needs torch, transformers and safetensors.
"""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel

MODEL = "intfloat/e5-small-v2"
WORDS = ["[UNK]", "glorp", "zeebly", "twinny"]
TEXTS = ["The ferry lost my bag again", "Lovely crew, thank you!", "The timetable changes on Monday"]

References = list[tuple[str, list[float]]]


def rounded(values: torch.Tensor) -> list[float]:
    return [round(value, 3) for value in values.tolist()]


def tiny() -> References:
    """The model that tests/suite/encoder.rs builds by the same rule."""
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "max_position_embeddings": 32}
    bert = BertModel(BertConfig(vocab_size=len(WORDS), num_hidden_layers=1, **sizes)).eval()
    for name, tensor in bert.named_parameters():
        places = torch.arange(tensor.numel()) + sum(name.encode())
        centre = 0.5 if name.endswith("LayerNorm.weight") else -0.5
        tensor.copy_((places * places * 31 % 1009 / 1009 + centre).view_as(tensor))
    texts = ["glorp", "glorp zeebly", "zeebly glorp", "twinny zeebly zeebly glorp twinny"]
    tokens = [torch.tensor([[WORDS.index(word) for word in text.split()]]) for text in texts]
    return [(text, rounded(bert(ids).last_hidden_state[0].mean(0))) for text, ids in zip(texts, tokens)]


def tuned() -> References:
    """The six scores of the English encoder's heads."""
    bert, tokenizer = AutoModel.from_pretrained(MODEL).eval(), AutoTokenizer.from_pretrained(MODEL)
    tuning = {
        name: tensor.float()
        for name, tensor in load_file(Path(__file__).parent.parent / "e5-small-v2.safetensors").items()
    }
    for name, module in bert.named_modules():
        if f"{name}.up" in tuning:
            module.weight += tuning[f"{name}.up"] @ tuning[f"{name}.down"]
    vectors = [bert(**tokenizer(f"query: {text}", return_tensors="pt")).last_hidden_state[0].mean(0) for text in TEXTS]
    return [
        (text, rounded(tuning["heads.weight"] @ vector + tuning["heads.bias"])) for text, vector in zip(TEXTS, vectors)
    ]


if __name__ == "__main__":
    with torch.no_grad():
        print(json.dumps({"tiny": tiny(), "tuned": tuned()}))
