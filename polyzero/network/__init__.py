"""The policy and value network: its definition in torch, its evaluation in ONNX Runtime, and the bot file.

Only `model`, `blocks`, `devices`, `export` and `patterns.model` import torch.
"""
