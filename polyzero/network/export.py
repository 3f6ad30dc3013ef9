"""From torch weights to an ONNX model. Every weight keeps its name, so a bot file can start a run."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import onnx
import torch
from onnx.helper import tensor_dtype_to_np_dtype
from torch import Tensor

from polyzero.network.model import Net, learned_tensors
from polyzero.network.onnx_network import INPUT, OUTPUTS
from polyzero.network.patterns.model import Table
from polyzero.network.shape import Shape


class Exporter:
    """Traces a shape once. After that an export only swaps the weights in, in a millisecond or so."""

    def __init__(self, shape: Shape) -> None:
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings(), _plain_operators():
            warnings.simplefilter("ignore")  # this exporter is deprecated, but is many times faster than its successor
            net, traced = Net(shape).eval().requires_grad_(False), io.BytesIO()
            for table in filter(lambda module: isinstance(module, Table), net.modules()):
                table.half()  # tables are most of a file, and need no more precision
            for tensor in filter(torch.is_floating_point, learned_tensors(net).values()):
                tensor.normal_()  # equal tensors would be merged
            torch.onnx.export(
                net,
                (torch.zeros(2, shape.inputs),),
                traced,  # type: ignore[arg-type]
                input_names=[INPUT],
                output_names=OUTPUTS,
                dynamic_axes={name: {0: "batch"} for name in (INPUT, *OUTPUTS)},
                do_constant_folding=False,
                opset_version=17,
                dynamo=False,
            )
        model = onnx.load_from_string(traced.getvalue())
        for node in model.graph.node:
            node.ClearField("doc_string")
        self._template = model.SerializeToString()

    def __call__(self, weights: dict[str, np.ndarray], metadata: dict[str, str]) -> bytes:
        # A message that was kept would grow with each export: protobuf frees a field's old bytes only with the whole.
        model = onnx.load_from_string(self._template)
        for tensor in model.graph.initializer:
            if tensor.name in weights:
                tensor.raw_data = weights[tensor.name].astype(tensor_dtype_to_np_dtype(tensor.data_type)).tobytes()
        onnx.helper.set_model_props(model, metadata)
        return model.SerializeToString()


@contextmanager
def _plain_operators() -> Iterator[None]:
    """Torch would run a transformer's layer and RMSNorm as fused operators, which this version of ONNX lacks."""
    fused = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        # On a failure the exporter would print its whole graph on standard output.
        with patch.object(torch, "rms_norm", _rms_norm), patch.object(torch._C, "_jit_onnx_log"):
            yield
    finally:
        torch.backends.mha.set_fastpath_enabled(fused)


def _rms_norm(x: Tensor, shape: list[int], weight: Tensor | None = None, eps: float | None = None) -> Tensor:
    mean_square = (x * x).mean(list(range(-len(shape), 0)), keepdim=True)
    normal = x * (mean_square + (torch.finfo(x.dtype).eps if eps is None else eps)).rsqrt()
    return normal if weight is None else normal * weight
