"""Adam for small networks."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn


class Adam(nn.Module):
    """Torch's fused kernel without `torch.optim.Adam`, whose bookkeeping takes twice as long.

    It is a module so that its moments go into the `state_dict` of whatever holds it.
    """

    def __init__(self, parameters: Iterable[Tensor], square_decay: float = 0.999) -> None:
        super().__init__()
        self._trained, self._square_decay = list(parameters), square_decay
        self._means = [torch.zeros_like(each) for each in self._trained]
        self._squares = [torch.zeros_like(each) for each in self._trained]
        self._step = self._trained[0].new_zeros(())
        for index, moment in enumerate((self._step, *self._means, *self._squares)):
            self.register_buffer(str(index), moment)

    @torch.no_grad()
    def descend(self, gradients: Sequence[Tensor], rate: float) -> None:
        """Take one step, given the gradient at each parameter."""
        torch._fused_adam_(
            self._trained,
            [each.contiguous() for each in gradients],  # The kernel ignores strides.
            self._means,
            self._squares,
            [],
            [self._step.add_(1)] * len(gradients),
            lr=rate,
            beta1=0.9,
            beta2=self._square_decay,
            weight_decay=0.0,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
