"""The policy and value network: its definition in torch, its evaluation in ONNX Runtime, and the bot file.

Only `model` and `export` import torch.
"""
