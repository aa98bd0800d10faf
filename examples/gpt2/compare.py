"""Compares the scores that `gpt2 PROMPT --logits FILE` has written with those of Hugging Face's transformers, in float64.

Usage: python compare.py PROMPT FILE, with `torch` and `transformers` installed. The temperature must have been 0.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "distilbert/distilgpt2"


def main(prompt: str, file: str) -> None:
    ours = torch.tensor(json.loads(Path(file).read_text()), dtype=torch.float64)
    start: list[int] = AutoTokenizer.from_pretrained(MODEL)(prompt).input_ids
    tokens = start + ours.argmax(dim=1).tolist()[:-1]
    model = AutoModelForCausalLM.from_pretrained(MODEL).double().eval()
    with torch.no_grad():
        theirs = model(torch.tensor([tokens])).logits[0, len(start) - 1 :]
    same = (ours.argmax(dim=1) == theirs.argmax(dim=1)).sum()
    print(f"largest error {(ours - theirs).abs().max():.2g}, in scores of up to {theirs.abs().max():.0f}")
    print(f"{same} of {len(ours)} steps choose the same token")


if __name__ == "__main__":
    main(*sys.argv[1:])
