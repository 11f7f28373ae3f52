"""Saves a small Grounding DINO with random weights, which tries the export and the arithmetic, and finds nothing."""

import sys

import torch
import transformers

torch.manual_seed(0)
folder = sys.argv[1]
# The model knows its delimiters by their numbers in BERT's vocabulary.
named = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: ".", 1029: "?"}
named |= dict(enumerate(["red", "cube", "a", "blue", "bin"], start=1030))
words = [named.get(index, f"word{index}") for index in range(1040)]
text = transformers.BertConfig(
    vocab_size=len(words), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64
)
backbone = transformers.SwinConfig(embed_dim=16, depths=[2, 2, 2, 2], num_heads=[1, 2, 2, 4], out_indices=[2, 3, 4])
config = transformers.GroundingDinoConfig(
    backbone_config=backbone,
    text_config=text,
    d_model=64,
    encoder_layers=2,
    decoder_layers=2,
    encoder_ffn_dim=128,
    decoder_ffn_dim=128,
    num_queries=30,
    max_text_len=32,
)
model = transformers.GroundingDinoForObjectDetection(config)
with torch.no_grad():
    # Many weights start at zero, which would hide whole branches.
    for weight in model.parameters():
        weight.add_(0.05 * torch.randn_like(weight))
    # Otherwise every score is 0 or 1.
    model.model.decoder.layer_norm.weight.mul_(0.1)
model.save_pretrained(folder)
transformers.BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
transformers.GroundingDinoImageProcessor(size={"shortest_edge": 192, "longest_edge": 320}).save_pretrained(folder)
