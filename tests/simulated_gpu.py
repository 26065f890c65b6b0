"""A GPU simulated on the CPU. It computes real values, and is as strict about devices as a real one.

PyTorch cannot unregister a backend, so only a process of its own may import this.
"""

import torch
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only
from torch.utils.backend_registration import _DummyBackendModule, _setup_privateuseone_for_python_backend

aten = torch.ops.aten
TRANSFERS = (aten._to_copy.default, aten.copy_.default)
# These take indices from the CPU on a real GPU too.
INDEXING = (aten.index.Tensor, aten.index_put_.default, aten.index_put.default, aten._index_put_impl_.default)


class Backend(_DummyBackendModule):
    def get_rng_state(self, device):
        return torch.get_rng_state()

    def set_rng_state(self, state, device):
        torch.set_rng_state(state)


_setup_privateuseone_for_python_backend("simulated", Backend())
torch._C._set_only_lift_cpu_tensors(True)
torch.autograd.set_multithreading_enabled(False)
DEVICE = torch.device("simulated", 0)


class OnGpu(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values):
        tensor = cls._make_wrapper_subclass(
            cls, values.shape, values.stride(), values.storage_offset(), dtype=values.dtype, device=DEVICE
        )
        tensor.held = values
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, arguments=(), options=None):
        raise AssertionError("used outside the simulation")

    def tolist(self):
        return self.cpu().tolist()

    def __deepcopy__(self, memo):
        return self.clone()


class SimulatedGpu(TorchDispatchMode):
    """`largest` is the most numbers that one tensor can hold before memory runs out."""

    def __init__(self, largest=float("inf")):
        super().__init__()
        self.largest, self.refusals, self.biggest_made, self.numbers_fetched = largest, 0, 0, 0

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        options = options or {}
        if operation.overloadpacket is aten.to:  # arrives whole in inference mode
            with self:
                return operation.decompose(*arguments, **options)
        if not types and "device" not in options:
            return operation(*arguments, **options)
        checked = (arguments[:1], arguments[2:]) if operation in INDEXING else (arguments, options)
        on_gpu = OnGpu in types
        strays = [own for own in tree_leaves(checked) if torch.is_tensor(own) and own.ndim and own.is_cpu]
        if on_gpu and strays and operation not in TRANSFERS:
            raise RuntimeError(f"Expected all tensors to be on the same device, in {operation}")
        held, held_options = tree_map(lambda own: getattr(own, "held", own), (arguments, options))
        if options.get("device") is not None:
            held_options["device"] = torch.device("cpu")
            if on_gpu and options["device"].type == "cpu":
                self.numbers_fetched += arguments[0].numel()
            on_gpu = options["device"].type == DEVICE.type
        result = operation(*held, **held_options)
        if not on_gpu:
            return result
        if not (operation.is_view or operation._schema.is_mutable):
            tree_map_only(torch.Tensor, self._allocate, result)
        result = tree_map_only(torch.Tensor, OnGpu, result)
        reshaped = torch.Tag.inplace_view in operation.tags
        return return_and_correct_aliasing(operation, arguments, options, result) if reshaped else result

    def _allocate(self, values):
        if values.numel() > self.largest:
            self.refusals += 1
            raise torch.OutOfMemoryError("simulated out of memory")
        self.biggest_made = max(self.biggest_made, values.numel())
