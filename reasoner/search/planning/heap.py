"""A binary min-heap of integers in a fixed array. Its first cell holds its size."""

import numpy as np
from numpy.typing import NDArray

from reasoner.jit import inlined

Heap = NDArray[np.int64]


@inlined
def push(heap: Heap, key: int) -> None:
    heap[0] += 1
    place = heap[0]
    while place > 1 and heap[place >> 1] > key:
        heap[place] = heap[place >> 1]
        place >>= 1
    heap[place] = key


@inlined
def pop(heap: Heap) -> int:
    least, last = heap[1], heap[heap[0]]
    heap[0] -= 1
    size, place = heap[0], 1
    while 2 * place <= size:
        child = 2 * place
        child += (child < size) & (heap[child + 1] < heap[child])
        if heap[child] >= last:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = last
    return least
