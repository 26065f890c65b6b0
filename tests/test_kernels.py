"""The hand-written gradients against PyTorch's own for the plain formulas."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from kg_core.kernels import cubed_norms, dropout, log_mass, weighted_sums

seeds = st.integers(0, 2**16)


def assert_same_values_and_gradients(actual, expected, inputs):
    assert_close(actual, expected, atol=1e-4, rtol=1e-4)
    upstream = torch.randn_like(expected)
    gradients = (torch.autograd.grad(own, inputs, upstream) for own in (actual, expected))
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


@given(seeds)
def test_log_mass(seed):
    torch.manual_seed(seed)
    queries, rivals = (torch.randn(count, 4).mul(3).requires_grad_() for count in (5, 7))
    known = torch.rand(5, 7) < 0.3
    known[:, 0] = False
    expected = (queries @ rivals.T).masked_fill(known, -torch.inf).logsumexp(dim=1)
    actual = log_mass(queries, rivals, known.nonzero(as_tuple=True))
    assert_same_values_and_gradients(actual, expected, [queries, rivals])


@given(seeds, st.lists(st.integers(0, 4), min_size=1, max_size=6))
def test_weighted_sums(seed, sizes):
    torch.manual_seed(seed)
    table, weights = torch.randn(6, 3, requires_grad=True), torch.randn(sum(sizes), requires_grad=True)
    rows, bounds = torch.randint(5, (sum(sizes),)), torch.tensor([0, *sizes]).cumsum(0)
    expected = torch.stack([run.sum(dim=0) for run in (table[rows] * weights[:, None]).split(sizes)])
    assert_same_values_and_gradients(weighted_sums(table, rows, bounds, weights), expected, [table, weights])


def test_cubed_norms():
    vectors = torch.randn(5, 4, generator=torch.Generator().manual_seed(0), requires_grad=True)
    assert_same_values_and_gradients(cubed_norms(vectors), (vectors.abs() ** 3).sum(dim=1), [vectors])


@pytest.mark.parametrize("share", [0, 0.1, 0.5])
def test_dropout_drops_its_share_of_every_column_and_keeps_the_mean(share):
    torch.manual_seed(0)
    kept = dropout(torch.ones(50_001, 4), share)
    assert_close((kept == 0).float().mean(dim=0), torch.full((4,), float(share)), atol=0.01, rtol=0)
    assert kept.mean().item() == pytest.approx(1, abs=0.01)
